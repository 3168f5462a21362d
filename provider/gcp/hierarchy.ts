// What a name does not say: a project's other name, an account's address, and what a resource belongs to.
import type { Target } from "../cloud";
import { MissingTarget, Refusal } from "../errors";
import type { Api } from "./api";
import { callTo, type Call } from "./dialects";
import { ApiError, generalAdvice } from "./failures";
import { containerOf } from "./kinds";
import { bucketOf, fullName, isServiceAccount, labelOf, parseName, projectOf, type Resource } from "./names";

export interface Project {
  readonly id: string;
  readonly number: string;
  /** `folders/1` or `organizations/1`. */
  readonly parent: string | undefined;
}

/** Every method throws a `Refusal` that names the permission it lacked. */
export class Hierarchy {
  private readonly answers = new Map<string, Promise<unknown>>();

  constructor(private readonly api: Api) {}

  /** Makes a request only for a name with a project's number or an account's unique ID. */
  async locate(resource: Resource): Promise<Target> {
    const canonical = await this.canonical(resource);
    return { id: fullName(canonical), label: labelOf(canonical) };
  }

  /** The project that a resource is, or is in. */
  async projectOf(resource: Resource): Promise<Project | undefined> {
    const name = await this.projectNameOf(resource);
    return name ? this.project(name) : undefined;
  }

  /** Whether a resource is, or is under, a container that is named by its number: `projects/1`, `folders/2`. */
  async isWithin(resource: Resource, container: string): Promise<boolean> {
    if (container.startsWith("projects/")) {
      const name = await this.projectNameOf(resource);
      const number = name && (isNumber(name) ? name : (await this.project(name)).number);
      return container === `projects/${number}`;
    }
    if (resource.path === container) return true;
    for await (const ancestor of this.ancestorsOf(resource)) if (ancestor === container) return true;
    return false;
  }

  /** The containers above a resource, nearest first. Each is looked up only when it is asked for. */
  async *ancestorsOf(resource: Resource): AsyncGenerator<string> {
    const project = await this.projectNameOf(resource);
    if (project) {
      if (!containerOf(resource.kind)) yield `projects/${project}`;
      const { id, parent } = await this.project(project);
      if (parent) yield parent;
      if (parent?.startsWith("folders/")) yield* (await this.ancestry(id)).filter((name) => name !== parent);
      return;
    }
    let container = /^(folders|organizations|billingAccounts)\/[^/]+/.exec(resource.path)?.[0];
    if (container && container !== resource.path) yield container;
    while (container && (container = await this.parentOf(container))) yield container;
  }

  private async canonical(resource: Resource): Promise<Resource> {
    const project = projectOf(resource);
    if (isServiceAccount(resource) && !resource.path.includes("@")) {
      const { email } = await this.account(resource).catch(orElse("write the account's e-mail address"));
      return parseName(`projects/-/serviceAccounts/${email}`);
    }
    if (!project || !isNumber(project)) return resource;
    const { id } = await this.project(project).catch(orElse("write the project's ID in place of its number"));
    return { ...resource, path: resource.path.replace(project, id) };
  }

  /** Its ID or its number, whichever is cheaper to learn. */
  private async projectNameOf(resource: Resource): Promise<string | undefined> {
    const bucketName = bucketOf(resource);
    if (bucketName) {
      const bucket = parseName(`gs://${bucketName}`);
      const call = callTo(bucket, "GET", "?fields=projectNumber");
      return (await this.lookUp<{ projectNumber: string }>(bucket, "storage.buckets.get", call)).projectNumber;
    }
    return projectOf(resource) ?? (isServiceAccount(resource) ? (await this.account(resource)).projectId : undefined);
  }

  private async project(idOrNumber: string): Promise<Project> {
    const resource = parseName(`projects/${idOrNumber}`);
    type Answer = { name: string; projectId: string; parent?: string };
    const { name, projectId, parent } = await this.lookUp<Answer>(resource, "resourcemanager.projects.get");
    return { id: projectId, number: name.slice("projects/".length), parent };
  }

  /** Unlike a walk up the folders, this needs no permission on them. */
  private async ancestry(projectId: string): Promise<string[]> {
    const resource = parseName(`projects/${projectId}`);
    const call = { ...callTo(resource, "POST", ":getAncestry", {}), prefix: "v1/" };
    type Answer = { ancestor: { resourceId: { type: string; id: string } }[] };
    const { ancestor } = await this.lookUp<Answer>(resource, "resourcemanager.projects.get", call);
    return ancestor.slice(1).map(({ resourceId: { type, id } }) => `${type}s/${id}`);
  }

  private async parentOf(container: string): Promise<string | undefined> {
    if (container.startsWith("organizations/")) return undefined;
    const permission = container.startsWith("folders/") ? "resourcemanager.folders.get" : "billing.accounts.get";
    return (await this.lookUp<{ parent?: string }>(parseName(container), permission)).parent;
  }

  private account(resource: Resource): Promise<{ email: string; projectId: string }> {
    return this.lookUp(resource, "iam.serviceAccounts.get");
  }

  private lookUp<T extends object>(resource: Resource, permission: string, call: Call = callTo(resource, "GET")) {
    const key = `${call.service} ${call.path}`;
    const answer =
      this.answers.get(key) ??
      this.api.get(call).catch((error: unknown) => {
        // What is missing now may be created later in the run.
        this.answers.delete(key);
        throw error instanceof ApiError ? failedLookUp(error, labelOf(resource), permission) : error;
      });
    this.answers.set(key, answer);
    return answer as Promise<T>;
  }
}

/** Adds another way out to a failed look-up. */
export function orElse(wayOut: string): (error: unknown) => never {
  return (error) => {
    if (!(error instanceof Refusal)) throw error;
    const problem = `${error.message}; or ${wayOut}`;
    throw error instanceof MissingTarget ? new MissingTarget(problem, error.certain) : new Refusal(problem);
  };
}

function failedLookUp(error: ApiError, label: string, permission: string): Refusal {
  const problem = `cannot look up ${label}: ${error.message}`;
  const advice = error.advice ?? generalAdvice(error);
  if (advice) return new Refusal(`${problem}. ${advice}`);
  if (error.status === 404) return new MissingTarget(`${problem}. Check its name`, true);
  return new MissingTarget(`${problem}. Check that it exists, and grant the caller ${permission} on it`, false);
}

function isNumber(name: string): boolean {
  return /^\d+$/.test(name);
}
