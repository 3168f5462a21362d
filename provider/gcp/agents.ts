// Recognises Google's service agents. Anyone can name an account like one, so only a whole listed address counts.
import { foldMember } from "../plan/members";
import { FOLDER_AGENTS, OLDER_PROJECT_AGENTS, ORGANIZATION_AGENTS, OTHER_AGENTS, PROJECT_AGENTS } from "./agent-table";

export interface Agent {
  /** Whom it acts for: `projects/123`, `folders/123` or `organizations/123`. */
  readonly owner: string;
  isOwnRole(role: string): boolean;
}

type Row = readonly [collection: string, address: string, roles: readonly string[]];

const ROWS: readonly Row[] = [
  ...rowsOf("projects", "service-#@gcp-sa-", PROJECT_AGENTS),
  ...rowsOf("projects", "service-#@", OLDER_PROJECT_AGENTS),
  ...rowsOf("folders", "service-folder-#@gcp-sa-", FOLDER_AGENTS),
  ...rowsOf("organizations", "service-org-#@gcp-sa-", ORGANIZATION_AGENTS),
  ...OTHER_AGENTS,
];
const BY_ADDRESS = new Map(ROWS.map((row) => [row[1], row]));

export function agentOf(member: string): Agent | undefined {
  const [, start, number, domain] =
    /^serviceAccount:([a-z-]*)([1-9]\d*)@([^@]+)\.gserviceaccount\.com$/.exec(foldMember(member)) ?? [];
  const row = BY_ADDRESS.get(`${start}#@${domain}`);
  if (!row) return undefined;
  const [collection, , roles] = row;
  return {
    owner: `${collection}/${number}`,
    isOwnRole(role) {
      const service = /^roles\/(\w+)\.(?:s|\w*S)erviceAgent$/.exec(role)?.[1];
      return roles.some((own) => role === `roles/${own}` || (service !== undefined && own === `${service}.*`));
    },
  };
}

const RESEMBLANCES: readonly (readonly [RegExp, string])[] = [
  [/^\d+-compute@developer\./, "the default Compute Engine account, which workloads may run as"],
  [/@appspot\./, "the default App Engine account, which workloads may run as"],
  [/^\d+@cloudbuild\./, "the legacy Cloud Build account, which builds may run as"],
  [/@(gcp-(sa|ri)-|system\.)/, "seems to be a service agent, but not one that we know: if it is, add it to keep"],
  [/^service-(org-|folder-)?\d+@/, "named like a service agent, but not in a domain that we know as Google's"],
];

/** What a member that is no known agent seems to be. */
export function resemblanceOf(member: string): string | undefined {
  const address = /^serviceAccount:(.+\.gserviceaccount\.com)$/.exec(foldMember(member))?.[1] ?? "";
  return RESEMBLANCES.find(([sign]) => sign.test(address))?.[1];
}

function rowsOf(collection: string, start: string, table: string): Row[] {
  return (table.match(/\S+/g) ?? []).map((entry) => {
    const [name = "", list = name] = entry.split("=");
    const roles = (list.match(/[^,]+/g) ?? []).map((role) => (role.includes(".") ? role : `${role}.serviceAgent`));
    return [collection, `${start}${name}.iam`, roles];
  });
}
