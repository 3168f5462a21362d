// `npm run bench`. The rest needs the dependencies, so it loads after the set-up.
import { setUp } from "../scripts/set-up.mjs";

await setUp();
await import("./command.mjs");
