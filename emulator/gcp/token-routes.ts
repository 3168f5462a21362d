import { ApiError, isObject, parseJson } from "../call";
import { memberFor } from "./access";
import type { Address, Context, Route } from "./context";
import { denied, invalid } from "./errors";
import { holds } from "./permissions";

const SCOPE = "https://www.googleapis.com/auth/cloud-platform https://www.googleapis.com/auth/userinfo.email";

function oauthError(code: string, message: string): ApiError {
  return new ApiError({ status: 400, code, message });
}

/** A claim of a JWT, whose signature is not checked. */
function claim(token: unknown, name: string): string | undefined {
  const claims = parseJson(Buffer.from(String(token).split(".")[1] ?? "", "base64url").toString());
  return isObject(claims) && typeof claims[name] === "string" ? claims[name] : undefined;
}

/** A federated principal has no address. */
function emailOf(member: string): { email?: string } {
  return { email: /^(?:user|serviceAccount):(.+)$/.exec(member)?.[1] };
}

function tokenInfo({ cloud, caller, query, body }: Context): object {
  const member = cloud.tokens.get(String(query.get("access_token") ?? body.access_token)) ?? caller;
  if (!member) throw oauthError("invalid_token", "Invalid Value");
  return { ...emailOf(member), scope: SCOPE, expires_in: "3599", exp: String(Math.floor(cloud.now() / 1000) + 3599) };
}

function oauthToken({ cloud, body }: Context): object {
  const member =
    body.grant_type === "refresh_token"
      ? cloud.tokens.get(String(body.refresh_token))
      : (claim(body.assertion, "sub") ?? claim(body.assertion, "iss"));
  if (!member) throw oauthError("invalid_grant", "Bad Request");
  return { access_token: cloud.tokenFor(member), expires_in: 3599, token_type: "Bearer", scope: SCOPE };
}

function exchangeToken({ cloud, body }: Context): object {
  const token = body.subject_token ?? body.subjectToken;
  if (typeof token !== "string" || !token) throw oauthError("invalid_request", "The subject token is missing.");
  const pool = String(body.audience).replace(/\/providers\/.*/, "");
  const member = cloud.tokens.get(token) ?? `principal:${pool}/subject/${claim(token, "sub") ?? "anonymous"}`;
  return {
    access_token: cloud.tokenFor(member),
    issued_token_type: "urn:ietf:params:oauth:token-type:access_token",
    token_type: "Bearer",
    expires_in: 3599,
  };
}

function generateAccessToken({ cloud, caller, target, body }: Context): object {
  const delegates = [body.delegates ?? []].flat().map(String);
  const malformed = delegates.find((delegate) => !/^projects\/-\/serviceAccounts\/[^/]+$/.test(delegate));
  if (malformed)
    throw invalid(`Invalid form of account ID ${malformed}. Should be projects/-/serviceAccounts/ACCOUNT.`);
  if ([body.scope ?? []].flat().length === 0) throw invalid("Scope required.");

  let acting = caller;
  for (const [index, name] of [...delegates, target].entries()) {
    const account = cloud.store.find(name);
    const email = (account?.path ?? name).replace(/.*\//, "");
    const permission = `iam.serviceAccounts.${index < delegates.length ? "implicitDelegation" : "getAccessToken"}`;
    const exists = !cloud.settings.missingAccounts.map(memberFor).includes(`serviceAccount:${email}`);
    const allowed = !cloud.settings.enforcePermissions || (account && holds(cloud, acting, account, permission));
    if (!exists || !allowed) throw denied(permission, name);
    acting = `serviceAccount:${email}`;
  }
  const seconds = Number.parseInt(String(body.lifetime), 10) || 3600;
  return { accessToken: cloud.tokenFor(acting), expireTime: new Date(cloud.now() + seconds * 1000).toISOString() };
}

/** Issuing tokens, and telling whose they are. */
export function tokenRoute({ service, method, path }: Address): Route | undefined {
  if (["oauth2", "www", "openidconnect"].includes(service)) {
    if (path === "tokeninfo") return { action: "tokeninfo", anonymous: true, run: tokenInfo };
    if (path === "userinfo") return { action: "userinfo", run: ({ caller }) => emailOf(caller) };
    if (path === "token" && method === "POST") return { action: "token", anonymous: true, run: oauthToken };
  }
  if (method !== "POST") return undefined;
  if (service === "sts" && path === "token") return { action: "exchangeToken", anonymous: true, run: exchangeToken };
  const resource =
    service === "iamcredentials" && /^(projects\/-\/serviceAccounts\/[^/]+):generateAccessToken$/.exec(path)?.[1];
  return resource ? { action: "generateAccessToken", service: "iam", resource, run: generateAccessToken } : undefined;
}
