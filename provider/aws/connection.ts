// One identity's view of one AWS account.
import type { Address, Connection, Settings, Target, Upcoming } from "../cloud";
import { Refusal } from "../errors";
import { Api, type Caller } from "./api";
import { BulkReads } from "./bulk";
import { Contents } from "./contents";
import { parseDeployers } from "./lockout";
import { idOf, isName, labelOf, listOfArgument, listsIn, parseArn, principalAt, principalKinds } from "./principals";
import { Reader, type Wanted } from "./reader";
import { Reviewer } from "./reviewer";
import { readSettings, type AwsSettings } from "./settings";
import type { Transport } from "./transport";
import { Writer } from "./writer";

export function connect(given: Settings, transport?: Transport): Connection {
  const settings = readSettings(given);
  const api = new Api(settings, given.retrySeconds, transport);
  const bulk = new BulkReads(api, settings.bulkRead);
  const reader = new Reader(api, bulk);
  const contents = new Contents(api, reader, bulk);
  const reviewer = new Reviewer(api, reader, contents, parseDeployers(given.deployers));
  const writer = new Writer(api, reader, contents);
  const locate = async (address: Address): Promise<Target> => targetAt(address, await api.caller(), settings);

  return {
    locate,
    async read(address, scope, notBefore, declared) {
      const wanted = { principal: principalAt(address), lists: listsIn(scope), notBefore };
      try {
        const reading = reader.read(wanted);
        if (declared) reviewer.anticipate(wanted, declared).catch(() => undefined);
        return await reading;
      } catch (error) {
        // In the wrong account, that is the cause.
        await locate(address);
        throw error;
      }
    },
    prefetch(upcoming) {
      const batch = upcoming.flatMap(wantedBy);
      if (!batch.length) return;
      api.caller().catch(() => undefined);
      reader.prefetch(batch);
      reviewer.expect(batch);
    },
    review: (address, live, change) => reviewer.review(address, live, change),
    async write(write) {
      await locate(write.address);
      await writer.write(write);
    },
  };
}

function wantedBy(upcoming: Upcoming): Wanted[] {
  if (typeof upcoming.name !== "string") return [];
  const principal = principalAt(upcoming);
  if (!isName(principal.name, principalKinds[principal.kind].nameLength)) return [];
  const lists = upcoming.given.flatMap((argument) => listOfArgument[argument] ?? []);
  return [{ principal, lists, notBefore: upcoming.notBefore }];
}

function targetAt(address: Address, caller: Caller, settings: AwsSettings): Target {
  const { account, partition } = caller;
  const { allowedAccountIds: allowed = [], forbiddenAccountIds: forbidden = [] } = settings;
  const principal = principalAt(address);
  const arn = parseArn(address.name.trim());
  const wrongAccount = (but: string, wayOut: string): Refusal =>
    new Refusal(`Wrong account: the credentials are for ${account} (${caller.arn}), but ${but}. ${wayOut}`);

  if (allowed.length && !allowed.includes(account))
    throw wrongAccount(`allowedAccountIds holds only ${allowed.join(", ")}`, "Use other credentials, or add it.");
  if (forbidden.includes(account))
    throw wrongAccount("forbiddenAccountIds holds that account", "Use other credentials, or take it out.");
  if (arn && (arn.account !== account || arn.partition !== partition)) {
    const where = arn.partition === partition ? `account ${arn.account}` : `partition ${arn.partition}`;
    throw wrongAccount(`${address.name} is in ${where}`, "Pass a provider for it, or correct the ARN.");
  }
  return {
    id: `arn:${partition}:iam::${account}:${idOf(principal)}`,
    label: `${labelOf(principal)} in account ${account}`,
    account: { id: account, named: arn !== undefined },
  };
}
