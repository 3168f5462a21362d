import { startEmulator, type RunningEmulator } from "../../emulator";
import { clientCases } from "./client-cases";
import { OTHER_ACCOUNT } from "./support";

describe("the AWS client, on the emulator", () => {
  let cloud: RunningEmulator;
  before(async () => {
    cloud = await startEmulator();
    cloud.awsAccount(OTHER_ACCOUNT).putRole("deploy");
  });
  after(() => cloud.close());
  clientCases(() => cloud.env);
});
