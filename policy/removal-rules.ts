import { keyOf, slotOf } from "../provider/plan/grant";
import { keptBy } from "../provider/plan/keep";
import { foldMember } from "../provider/plan/members";
import { counted } from "../provider/plan/text";
import type { Likeness } from "../provider/stock";
import { isHidden } from "../provider/stock/effect";
import { isUnknown } from "../provider/unknown";
import { additionsOf, type GrantChange, removalsOf } from "./changes";
import type { GrantPattern } from "./options";
import { fits } from "./patterns";
import type { Ours } from "./resource";
import type { Finding, Rule } from "./rule";
import { oursIsOn } from "./targets";

/** A running total, since a check of the whole stack would come only after every write. */
export function maxRemovals(limit: number): Rule {
  const byResource = new Map<string, string[]>();
  return {
    name: "max-removals",
    description: `One run may remove at most ${counted(limit, "grant")}.`,
    judge(resource) {
      if (resource.kind !== "ours") return [];
      const own = removalsOf(resource).map(({ grant }, index) =>
        // Two resources may remove one grant, but two masked grants that read alike may differ.
        JSON.stringify(
          isHidden(keyOf(grant) + resource.target) ? [resource.urn, index] : [resource.target, slotOf(grant)],
        ),
      );
      byResource.set(resource.urn, own);
      const total = own.length && new Set([...byResource.values()].flat()).size;
      if (total <= limit) return [];
      return [{ text: `It removes ${own.length}, which brings the stack to ${total}. Spread them over several runs.` }];
    },
  };
}

export function neverRemove(patterns: readonly GrantPattern[]): Rule {
  return {
    name: "never-remove",
    description: "Protected grants may not be removed.",
    judge: (resource) =>
      resource.kind === "ours"
        ? [
            ...removalsOf(resource).flatMap((removal) => judgeRemoval(removal, patterns)),
            ...exposure(resource, patterns),
          ]
        : [],
  };
}

function judgeRemoval(removal: GrantChange, patterns: readonly GrantPattern[]): Finding[] {
  const likenesses = patterns.map((pattern) => fits(pattern, removal));
  if (likenesses.includes("yes")) return [{ text: `It removes ${removal.shown}. Declare it, or add it to keep.` }];
  if (!likenesses.includes("maybe")) return [];
  const text = `It removes ${removal.shown}, which may be protected: a secret or a replacement hides the rest.`;
  return [{ text, isDoubt: isUnknown(removal.trace) }];
}

/** A pack is not asked about deletes, so the time to speak is while the resource is still there. */
function exposure(ours: Ours, patterns: readonly GrantPattern[]): Finding[] {
  const { declaration, options } = ours;
  const isKept = keptBy(options.keep);
  const isProtected = (change: GrantChange): boolean => patterns.some((pattern) => fits(pattern, change) === "yes");
  const exposed = declaration.grants.some(
    (grant) => !isKept(grant) && isProtected({ grant, shown: "", isOn: oursIsOn(ours) }),
  );
  if (!exposed || options.onDelete === "retain") return [];
  const text = 'Deleting it could revoke a protected grant, and a pack sees no deletes. Set onDelete to "retain".';
  return [{ text, isDoubt: true }];
}

export function noChangedMember(alsoInLists: boolean): Rule {
  return {
    name: "no-changed-member",
    description: "An existing grant may not pass to another member.",
    judge(resource) {
      if (resource.kind !== "ours") return [];
      return resource.type === "gcp:Member" ? changedMember(resource) : alsoInLists ? swaps(resource) : [];
    },
  };
}

const WAY_OUT = "If that is meant, add the new grant and remove the old one in separate runs.";

/** Another member makes a `Member` a replacement, which revokes the old grant. */
function changedMember(ours: Ours): Finding[] {
  const [declared] = ours.declaration.grants;
  const member = declared?.kind === "role" ? declared.member : String(ours.inputs.member).trim();
  return removalsOf(ours).flatMap((old) => {
    const likeness = isUnknown(member) ? "maybe" : isHeldBy(old, member);
    if (likeness === "yes") return [];
    const isDoubt = likeness === "maybe" && isUnknown(old.trace);
    return [
      { text: `It ${likeness === "no" ? "passes" : "may pass"} ${old.shown} to another member. ${WAY_OUT}`, isDoubt },
    ];
  });
}

function swaps(ours: Ours): Finding[] {
  const additions = additionsOf(ours);
  return removalsOf(ours).flatMap((old) => {
    const heir = additions.find(
      ({ grant }) =>
        grant.kind === "role" && fits({ role: grant.role }, old) !== "no" && isHeldBy(old, grant.member) !== "yes",
    );
    return heir ? [{ text: `It swaps ${old.shown} for ${heir.shown}. ${WAY_OUT}`, isDoubt: heir.isUnsure }] : [];
  });
}

function isHeldBy(old: GrantChange, member: string): Likeness {
  // A federated member may end in a literal *, which a pattern would read as a wildcard.
  if (old.grant.kind !== "role" || isHidden(old.grant.member)) return fits({ member }, old);
  return foldMember(old.grant.member) === foldMember(member) ? "yes" : "no";
}

export const noAllowLockout: Rule = {
  name: "no-allow-lockout",
  description: "The lock-out guard may not be lifted.",
  judge: (resource) =>
    resource.kind === "ours" && resource.options.allowLockout ? [{ text: "Drop allowLockout." }] : [],
};
