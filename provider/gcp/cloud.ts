import type { Cloud } from "../cloud";
import { connect } from "./connection";
import { declare } from "./declare";

export const cloud: Cloud = { declare, connect };
