// Points at the grants that Google refused, or stored in another form.
import { phraseOf } from "../plan/describe";
import type { Change, Grant } from "../plan/grant";
import type { ApiError } from "./failures";
import { isRoleGrant } from "./policy";

const MOST_LISTED = 5;

/** A test for whether an error's text holds a grant's member or role. */
export function isNamedBy(error: ApiError): (grant: Grant) => boolean {
  const words = new Set(error.message.toLowerCase().match(/[\w%+@./-]*\w/g));
  return (grant) =>
    isRoleGrant(grant) && [grant.member.replace(/^\w+:/, ""), grant.role].some((name) => words.has(name.toLowerCase()));
}

/** The identity pools of the members that a change adds, as one text. */
export function poolsIn({ add }: Change): string {
  const pools = add.filter(isRoleGrant).flatMap(({ member }) => /\w+Pools\/[^/]+/.exec(member) ?? []);
  return [...new Set(pools)].sort().join();
}

/** Google's message often names no member, so this adds the candidates to it. */
export function culpritsIn({ add }: Change, error: ApiError): string {
  if (!add.length || add.some(isNamedBy(error))) return "";
  const rest = add.length > MOST_LISTED ? ` and ${add.length - MOST_LISTED} more` : "";
  return `. The write would have added ${add.slice(0, MOST_LISTED).map(phraseOf).join(", ")}${rest}`;
}

/** `ignored` is the part of a change that an accepted write did not make, and `unasked` what it stored unasked. */
export function notStored(ignored: Change, unasked: readonly Grant[], label: string) {
  const standInsFor = (grant: Grant) =>
    unasked.filter((other) => isRoleGrant(grant) && isRoleGrant(other) && other.role === grant.role);
  const missing = ignored.add.map((grant) => {
    const standIns = standInsFor(grant).map(phraseOf);
    const problem = `${label}: Google accepted ${phraseOf(grant)}, but`;
    return standIns.length
      ? `${problem} stored ${standIns.join(", ")}. Declare that instead`
      : `${problem} did not store it. If the member is an alias, declare its primary address; otherwise drop the grant`;
  });
  const surviving = ignored.remove.map(
    (grant) =>
      `${label}: Google accepted the removal of ${phraseOf(grant)}, but kept it. Declare it, or add it to keep`,
  );
  return { standIns: ignored.add.flatMap(standInsFor), problems: [...missing, ...surviving] };
}
