// `npm run demo`. The steps need the build, so they load after the set-up.
import { setUp } from "./set-up.mjs";

await setUp();
await import("./demo-steps.mjs");
