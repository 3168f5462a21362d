import { z } from "zod";
import type { Declaration } from "../cloud";
import { Refusal } from "../errors";
import type { KeepRule } from "../plan/keep";
import { argumentsOf, type CloudName, type OnDelete, type ResourceType, resourceTypes } from "../resource-types";
import { orUnknown, parse } from "../schema";
import { holdsUnknown, isUnknown } from "../unknown";
import { cloudOf } from "./run";
import type { Properties } from "./state";

const MOST_KEEP_RULES = 2000;
const pattern = z.string().trim().min(1).max(2048).optional();

const keepRules: Record<CloudName, z.ZodType<KeepRule>> = {
  aws: z
    .strictObject({ managedPolicyArn: pattern, inlinePolicy: pattern, group: pattern, member: pattern })
    .refine(
      (rule) => Object.keys(rule).length === 1,
      "give exactly one of managedPolicyArn, inlinePolicy, group and member",
    ),
  gcp: z
    .strictObject({ role: pattern, member: pattern, conditionTitle: pattern })
    .refine((rule) => Object.keys(rule).length > 0, "give at least one of role, member and conditionTitle"),
};

interface GivenOptions {
  readonly keep?: readonly (KeepRule | string)[] | string;
  readonly keepGoogleDefaults?: boolean | string;
  readonly onDelete?: string;
  readonly allowLockout?: boolean | string;
  readonly maxRemovals?: number | string;
  readonly blockChanges?: readonly string[] | string;
}

const optionSchemas = new Map<ResourceType, z.ZodType<GivenOptions>>();

function optionSchemaOf(type: ResourceType): z.ZodType<GivenOptions> {
  const schema =
    optionSchemas.get(type) ??
    z.object({
      keep: orUnknown(z.array(orUnknown(keepRules[resourceTypes[type].cloud])).max(MOST_KEEP_RULES)).optional(),
      keepGoogleDefaults: orUnknown(z.boolean()).optional(),
      onDelete: orUnknown(z.enum(["revoke", "undo", "retain"])).optional(),
      allowLockout: orUnknown(z.boolean()).optional(),
      maxRemovals: orUnknown(z.int().min(0)).optional(),
      blockChanges: orUnknown(z.array(orUnknown(z.enum(argumentsOf(type))))).optional(),
    });
  optionSchemas.set(type, schema);
  return schema;
}

/** An unknown option has the value that shows the most removals. The update checks again with the real one. */
export interface Options {
  readonly keep: readonly KeepRule[];
  readonly keepDefaults: boolean;
  readonly onDelete: OnDelete;
  readonly allowLockout: boolean;
  readonly maxRemovals: number | undefined;
  readonly blockChanges: readonly string[];
}

/** Throws one `Refusal` with every problem. */
export function parseArguments(type: ResourceType, args: Properties): { declaration: Declaration; options: Options } {
  const { cloud, target, declares, onDelete } = resourceTypes[type];
  const accepted = argumentsOf(type);
  const problems = Object.keys(args)
    .filter((name) => !accepted.includes(name))
    .map((name) => `${name}: ${type} has no such argument. It takes ${accepted.join(", ")}.`);
  const attempt = <T>(step: () => T): T | undefined => {
    try {
      return step();
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      problems.push(...error.problems);
      return undefined;
    }
  };
  const declaring = Object.fromEntries(Object.entries(args).filter(([name]) => [target, ...declares].includes(name)));
  const declaration = attempt(() => cloudOf(type).declare(type, declaring));
  const given = attempt(() => parse(optionSchemaOf(type), args));
  if (!declaration || !given || problems.length) throw new Refusal(...problems);

  return {
    declaration,
    options: {
      keep: knownItems(given.keep) as KeepRule[],
      keepDefaults: cloud === "gcp" && (given.keepGoogleDefaults ?? true) === true,
      onDelete: isUnknown(given.onDelete) ? "revoke" : ((given.onDelete as OnDelete | undefined) ?? onDelete),
      allowLockout: given.allowLockout === true,
      maxRemovals: typeof given.maxRemovals === "number" ? given.maxRemovals : undefined,
      blockChanges: knownItems(given.blockChanges),
    },
  };
}

function knownItems<T>(list: readonly T[] | string | undefined): T[] {
  return typeof list === "object" ? list.filter((item) => !holdsUnknown(item)) : [];
}
