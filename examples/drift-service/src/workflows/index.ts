export { stackDrift } from "./stack-drift";
export { sweep } from "./sweep";
