import { type Area, type Change, type Grant, keyOf, slotOf, within } from "./grant";
import type { Mask } from "./mask";
import { isAdministratorRole, isPublicMember } from "./members";
import type { Row } from "./plan";
import { statementsOf } from "./statements";

export interface RowFacts {
  readonly mask: Mask;
  readonly pending?: readonly Area[];
  /** What the cloud had to say about single grants. */
  readonly notes?: readonly { readonly grant: Grant; readonly text: string; readonly widens?: boolean }[];
  readonly cameBack?: (grant: Grant) => boolean;
}

/** A change as rows, removals first. A removal and an addition in one slot are one row. */
export function rowsOf(change: Change, facts: RowFacts, removal: "remove" | "revoke" = "remove"): Row[] {
  const unpaired = new Map(change.add.map((grant) => [slotOf(grant), grant]));
  const notes = new Map<string, NonNullable<RowFacts["notes"]>>();
  for (const note of facts.notes ?? []) notes.set(keyOf(note.grant), [...(notes.get(keyOf(note.grant)) ?? []), note]);
  const rowOf = (action: Row["action"], before: Grant | undefined, after: Grant | undefined): Row =>
    describe(action, before, after, {
      ...facts,
      notes: [before, after].flatMap((grant) => (grant && notes.get(keyOf(grant))) ?? []),
    });

  const losses = inOrder(change.remove).map((before) => {
    const after = unpaired.get(slotOf(before));
    unpaired.delete(slotOf(before));
    return rowOf(after ? "replace" : removal, before, after);
  });
  return [
    ...losses.filter((row) => row.action !== "replace"),
    ...losses.filter((row) => row.action === "replace"),
    ...inOrder([...unpaired.values()]).map((after) => rowOf("add", undefined, after)),
  ];
}

export function inOrder(grants: readonly Grant[]): Grant[] {
  return grants.toSorted((a, b) => (keyOf(a) < keyOf(b) ? -1 : 1));
}

function describe(action: Row["action"], before: Grant | undefined, after: Grant | undefined, facts: RowFacts): Row {
  const grant = (after ?? before) as Grant;
  const edit = grant.kind === "inlinePolicy" ? editOf(before, after, facts.mask.hidesDocument(grant.name)) : undefined;
  const widening = [
    before?.kind === "boundary" && (after ? "changes the boundary" : "lifts the boundary"),
    edit?.dropsDeny === true && "drops a Deny",
    after?.kind === "role" && isPublicMember(after.member) && "public",
    ...(facts.notes ?? []).map((note) => note.widens === true && facts.mask.text(note.text)),
  ].filter((note) => note !== false);
  const awaitsValue = !after && ["inlinePolicy", "boundary"].includes(grant.kind) && within(facts.pending ?? [])(grant);
  const notes = [
    isAdministrator(grant) && "administrator",
    ...widening,
    ...(facts.notes ?? []).map((note) => note.widens !== true && facts.mask.text(note.text)),
    awaitsValue && "may give way to a value that is not known yet",
    before !== undefined &&
      facts.cameBack?.(before) === true &&
      "removed before, and back again: if something else manages it, add it to keep",
  ].filter((note) => note !== false);
  return {
    action,
    grant: facts.mask.grant(grant),
    ...(before && after && { before: facts.mask.grant(before) }),
    statements: (edit?.statements ?? []).map((line) => ({ ...line, text: facts.mask.field(line.text) })),
    notes,
    removes: before !== undefined && (!after || !edit || edit.dropsAny),
    widens: widening.length > 0,
  };
}

function isAdministrator(grant: Grant): boolean {
  if (grant.kind === "role") return isAdministratorRole(grant.role);
  return grant.kind === "managedPolicy" && /:aws:policy\/(AdministratorAccess|IAMFullAccess)$/i.test(grant.arn);
}

interface Edit {
  readonly statements: Row["statements"];
  readonly dropsAny: boolean;
  readonly dropsDeny: boolean;
}

function editOf(before: Grant | undefined, after: Grant | undefined, isSecret: boolean): Edit {
  const [old = [], wanted = []] = [before, after].map((grant) =>
    grant?.kind === "inlinePolicy" ? statementsOf(grant.document) : [],
  );
  const [oldKeys, wantedKeys] = [new Set(old.map(({ key }) => key)), new Set(wanted.map(({ key }) => key))];
  const dropped = old.filter(({ key }) => !wantedKeys.has(key));
  const statements = [
    // A policy that nothing declares may have been another resource's secret, so only its actions are shown.
    ...dropped.map(({ text, summary }) => ({ action: "remove" as const, text: after ? text : summary })),
    ...wanted.filter(({ key }) => !oldKeys.has(key)).map(({ text }) => ({ action: "add" as const, text })),
  ];
  return {
    statements: isSecret ? [] : statements,
    dropsAny: dropped.length > 0,
    dropsDeny: dropped.some(({ deny }) => deny),
  };
}
