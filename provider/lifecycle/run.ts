import type { Cloud, Connection, Settings } from "../cloud";
import type { ProviderArguments } from "../context";
import type { Change, Grant } from "../plan/grant";
import { Ledger } from "../plan/ledger";
import { type CloudName, type ResourceType, resourceTypes } from "../resource-types";
import { type StackConfig, stackConfigOf } from "./stack-config";
import type { Memory, Properties, Receipt } from "./state";

export type Log = (severity: "warning" | "info", urn: string, text: string) => Promise<void>;

export interface Surroundings extends Pick<Settings, "config" | "env"> {
  readonly log: Log;
}

/** What `check` decided for one resource. */
export interface Verdict {
  readonly inputs: Properties;
  /** Why an update must not go on. In a preview the program reports it instead. */
  readonly failure?: string;
  /** The argument whose change makes this a replacement. */
  readonly replacedBy?: string;
  /** Undefined when something is refused or not known yet. */
  readonly settled?: {
    readonly receipt: Receipt;
    readonly change: Change;
    readonly live: readonly Grant[];
    readonly kept: readonly Grant[];
  };
}

/** A resource that the engine deletes early and creates again, because something that it depends on is replaced. */
export interface Handover {
  readonly memory: Memory;
  /** When its target stays: the only grants that it lets go of in between. */
  readonly released?: readonly Grant[];
}

// Only the cloud in use is loaded, and by `require`, which is quicker here than the ES module loader.
/* eslint-disable @typescript-eslint/no-require-imports */
const clouds: Record<CloudName, () => { cloud: Cloud }> = {
  aws: () => require("../aws/cloud") as typeof import("../aws/cloud"),
  gcp: () => require("../gcp/cloud") as typeof import("../gcp/cloud"),
};
/* eslint-enable @typescript-eslint/no-require-imports */

export function cloudOf(type: ResourceType): Cloud {
  return clouds[resourceTypes[type].cloud]().cloud;
}

/** What one provider process knows. It serves one run, and the engine deletes last, when every check is in. */
export class Run {
  readonly log: Log;
  readonly ledger = new Ledger();
  /** All by URN. */
  readonly verdicts = new Map<string, Verdict>();
  readonly handovers = new Map<string, Handover>();
  readonly drifted = new Set<string>();
  /** A resource whose check failed before its declaration reached the ledger. */
  unchecked: string | undefined;
  /** When a delete last wrote. A check after that must not plan from an older read. */
  lastDeleted = 0;

  private readonly connections = new Map<string, Connection>();
  private ambientCredentials: string[] | undefined;
  private parsedConfig: StackConfig | undefined;

  constructor(private readonly surroundings: Surroundings) {
    this.log = surroundings.log;
  }

  get config(): StackConfig {
    return (this.parsedConfig ??= stackConfigOf(this.surroundings.config));
  }

  connect(type: ResourceType, provider: ProviderArguments | undefined): Connection {
    const key = resourceTypes[type].cloud + JSON.stringify(provider ?? null);
    let connection = this.connections.get(key);
    if (!connection) {
      const { config, env } = this.surroundings;
      const { retrySeconds, deployers } = this.config;
      connection = cloudOf(type).connect({ provider, config, env, retrySeconds, deployers });
      this.connections.set(key, connection);
    }
    return connection;
  }

  /** Credentials that we were handed, so that no library's error can repeat one. */
  credentials(provider: ProviderArguments | undefined): string[] {
    const { config, env } = this.surroundings;
    this.ambientCredentials ??= credentialsIn({ ...config, ...env });
    return [...this.ambientCredentials, ...credentialsIn(provider ?? {})];
  }
}

const CREDENTIAL_SETTING =
  /^((aws:|gcp:)?(accessKey|secretKey|token|accessToken)|AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN)|GOOGLE_OAUTH_ACCESS_TOKEN)$/;
// Stand-in keys such as "test" are no secret, and hiding them would garble every name that holds the word.
const SHORTEST_CREDENTIAL = 12;

function credentialsIn(settings: Readonly<Record<string, unknown>>): string[] {
  return Object.entries(settings).flatMap(([key, value]) =>
    CREDENTIAL_SETTING.test(key) && typeof value === "string" && value.length >= SHORTEST_CREDENTIAL ? value : [],
  );
}
