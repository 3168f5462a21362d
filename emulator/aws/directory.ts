import { AwsAccount } from "./account";
import { fingerprint } from "./store";
import type { AwsCredentials } from "./types";

/** Whoever holds an access key. */
export interface Identity {
  account: AwsAccount;
  /** `user/NAME`, `role/NAME` or `root`. */
  principal: string;
  session: string;
}

/** The `Arn` and `UserId` of `GetCallerIdentity`. */
export function describeIdentity({ account, principal, session }: Identity): { arn: string; userId: string } {
  if (principal === "root") return { arn: account.store.arn("root"), userId: account.id };
  const stored = account.find(principal);
  const isUser = principal.startsWith("user/");
  const id = stored?.id ?? (isUser ? "AIDA" : "AROA") + fingerprint(principal, 17);
  if (isUser) return { arn: stored?.arn ?? account.store.arn(principal), userId: id };
  const name = stored?.name ?? principal.slice("role/".length);
  return {
    arn: `arn:${account.partition}:sts::${account.id}:assumed-role/${name}/${session}`,
    userId: `${id}:${session}`,
  };
}

/** Every account, and the access keys issued for them. */
export class AwsDirectory {
  readonly accounts = new Map<string, AwsAccount>();
  readonly identities = new Map<string, Identity>();

  constructor(readonly now: () => number) {}

  account(id: string, partition?: string): AwsAccount {
    const account = this.accounts.get(id) ?? new AwsAccount(this, id, partition ?? "aws");
    if (partition !== undefined && partition !== account.partition) {
      throw new Error(`Account ${id} is already in partition ${account.partition}.`);
    }
    this.accounts.set(id, account);
    return account;
  }

  issue(identity: Identity, prefix = "AKIA"): AwsCredentials {
    const seed = `${identity.account.id}/${identity.principal}/${identity.session}`;
    const accessKeyId = prefix + fingerprint(seed, 16);
    this.identities.set(accessKeyId, identity);
    return { accessKeyId, secretAccessKey: fingerprint(accessKeyId, 40) };
  }
}
