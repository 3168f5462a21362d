import type { Cloud, Connection, Settings } from "../cloud";
import type { Config, ProviderArguments } from "../context";
import type { Change, Grant } from "../plan/grant";
import { Ledger } from "../plan/ledger";
import { Mask, type Secrets } from "../plan/mask";
import { type CloudName, type ResourceType, resourceTypes } from "../resource-types";
import { type StackConfig, stackConfigOf } from "./stack-config";
import type { Identity, Memory, Properties, Receipt } from "./state";

export type Log = (severity: "warning" | "info", urn: string, text: string) => Promise<void>;

export interface Surroundings {
  readonly env: Settings["env"];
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

  /** The stack's config as the engine sent it. Older engines send none, and then the program's or the stored one serves. */
  engineConfig: Config | undefined;
  programConfig: Config | undefined;

  private readonly connections = new Map<string, Connection>();
  private readonly env: Settings["env"];
  private readonly credentialsInEnv: readonly string[];
  private parsedConfig: StackConfig | undefined;

  constructor({ env, log }: Surroundings) {
    this.env = env;
    this.credentialsInEnv = credentialsIn(env);
    this.log = log;
  }

  /** For `check` only. */
  get config(): StackConfig {
    return (this.parsedConfig ??= stackConfigOf(this.configFor({})));
  }

  /** What a resource must store in order to connect again with no program. */
  identityOf(provider: ProviderArguments | undefined): Identity {
    const config = this.engineConfig ? {} : this.configFor({});
    return { ...(provider && { provider }), ...(Object.keys(config).length > 0 && { config }) };
  }

  connect(type: ResourceType, identity: Identity): Connection {
    const [provider, config] = [identity.provider, this.configFor(identity)];
    const key = JSON.stringify([resourceTypes[type].cloud, provider, config]);
    let connection = this.connections.get(key);
    if (!connection) {
      const { retrySeconds, deployers } = stackConfigOf(config);
      connection = cloudOf(type).connect({ provider, config, env: this.env, retrySeconds, deployers });
      this.connections.set(key, connection);
    }
    return connection;
  }

  /** Hides the secrets, and also the credentials that we were handed, in case a library's error repeats one. */
  mask(secrets: Secrets, identity: Identity): Mask {
    const credentials = [
      ...this.credentialsInEnv,
      ...credentialsIn(this.configFor(identity)),
      ...credentialsIn(identity.provider ?? {}),
    ];
    return new Mask({ ...secrets, fragments: [...secrets.fragments, ...credentials] });
  }

  private configFor(identity: Identity): Config {
    return this.engineConfig ?? this.programConfig ?? identity.config ?? {};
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
