import * as pulumi from "@pulumi/pulumi";
import { inside } from "../provider/program/internals";
import { mistake } from "../provider/program/mistake";

/** A list that may be an output as a whole, or item by item. */
export type List<T = string> = pulumi.Input<readonly pulumi.Input<T>[]>;

/** Joins lists without `pulumi.all`, under which one secret or unknown item would make every item so. */
export function joined(lists: readonly List[]): List {
  const given = lists.filter((list) => !Array.isArray(list) || list.length > 0);
  if (given.length <= 1) return given[0] ?? [];
  if (given.every((list) => Array.isArray(list))) return given.flat() as pulumi.Input<string>[];
  return Promise.all(given.map(itemsOf)).then((items) => items.flat());
}

async function itemsOf(input: List): Promise<readonly pulumi.Input<string>[]> {
  const list = await input;
  if (!pulumi.Output.isInstance(list)) return list;
  const whole = list as pulumi.Output<readonly string[]>;
  const itemAt = (index: number) => whole.apply((items) => items[index] as string);
  // A list that is not known yet counts as one unknown item.
  if (!(await inside(whole).isKnown)) return [itemAt(0)];
  const items: unknown = await inside(whole).promise();
  if (!Array.isArray(items))
    throw mistake(`An output given as a list of policies or members holds no list, but ${typeof items}.`);
  return items.map((_, index) => itemAt(index));
}
