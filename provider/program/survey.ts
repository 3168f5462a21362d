import * as pulumi from "@pulumi/pulumi";
import type { Path } from "../context";
import { inside } from "./internals";

// Several times the depth of any policy, and reached at once by a value that contains itself.
const DEEPEST_NESTING = 32;

export interface Survey {
  readonly secretPaths: Path[];
  readonly sources: { readonly path: Path; readonly resources: ReadonlySet<pulumi.Resource> }[];
}

/** Finds which parts of the arguments are secret, and which come from other resources. */
export async function survey(args: object): Promise<Survey> {
  const found: Survey = { secretPaths: [], sources: [] };
  const visit = async (value: unknown, path: Path): Promise<void> => {
    if (value instanceof Promise) return visit(await value, path);
    if (pulumi.Output.isInstance(value)) {
      const [isSecret, resources] = await Promise.all([inside(value).isSecret, inside(value).allResources()]);
      if (isSecret) found.secretPaths.push(path);
      if (resources.size) found.sources.push({ path, resources });
    } else {
      await Promise.all(childrenOf(value).map(([key, child]) => visit(child, [...path, key])));
    }
  };
  await visit(args, []);
  return found;
}

/** Refuses what Pulumi's serializer would hang on, or would quietly turn into something empty. */
export function problemWithShape(value: unknown, path: Path = []): string | undefined {
  const where = path.slice(0, 3).join(".");
  if (path.length > DEEPEST_NESTING)
    return `${where} is nested more than ${DEEPEST_NESTING} levels deep, or contains itself`;
  if (value instanceof Map || value instanceof Set) return `${where} is a Map or a Set: give an object or an array`;
  if (pulumi.Resource.isInstance(value)) return `${where} is a whole resource: give its name, ARN or member output`;
  for (const [key, child] of childrenOf(value)) {
    const problem = problemWithShape(child, [...path, key]);
    if (problem) return problem;
  }
  return undefined;
}

function childrenOf(value: unknown): [string, unknown][] {
  if (!isObject(value) || pulumi.Output.isInstance(value) || pulumi.Resource.isInstance(value)) return [];
  return Object.entries(value).filter(([, child]) => isObject(child));
}

function isObject(value: unknown): value is object {
  return typeof value === "object" && value !== null;
}
