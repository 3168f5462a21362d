import { LABELS } from "./context";
import type { AwsStore, InlinePolicy, ManagedPolicy, Principal } from "./store";
import type { XmlFields } from "./xml";

const CREATED = "2024-01-01T00:00:00Z";

/** Percent-encoding per RFC 3986, which covers five more characters than `encodeURIComponent`. */
function encode(document: string): string {
  return encodeURIComponent(document).replace(
    /[!'()*]/g,
    (mark) => `%${mark.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}

/** A principal as lists show it: without its boundary. */
export function listedPrincipal({ kind, path, name, id, arn, trustPolicy }: Principal): XmlFields {
  return {
    Path: path,
    [`${LABELS[kind]}Name`]: name,
    [`${LABELS[kind]}Id`]: id,
    Arn: arn,
    CreateDate: CREATED,
    ...(kind === "role" && { AssumeRolePolicyDocument: encode(trustPolicy), MaxSessionDuration: 3600 }),
  };
}

export function fullPrincipal(principal: Principal): XmlFields {
  const { boundary } = principal;
  return {
    ...listedPrincipal(principal),
    PermissionsBoundary: boundary && { PermissionsBoundaryType: "Policy", PermissionsBoundaryArn: boundary.arn },
  };
}

export function attachment(policy: ManagedPolicy): XmlFields {
  return { PolicyName: policy.name, PolicyArn: policy.arn };
}

export function inlinePolicy(policy: InlinePolicy): XmlFields {
  return { PolicyName: policy.name, PolicyDocument: encode(policy.document) };
}

export function policyVersion(policy: ManagedPolicy): XmlFields {
  return { Document: encode(policy.document), VersionId: "v1", IsDefaultVersion: true, CreateDate: CREATED };
}

/** Counts attachments once, so that describing a page of policies stays linear. */
export function policyDescriber(store: AwsStore): (policy: ManagedPolicy) => XmlFields {
  const attachments = new Map<ManagedPolicy, number>();
  const boundaries = new Map<ManagedPolicy, number>();
  for (const { managed, boundary } of store.everyPrincipal()) {
    for (const policy of managed) attachments.set(policy, (attachments.get(policy) ?? 0) + 1);
    if (boundary) boundaries.set(boundary, (boundaries.get(boundary) ?? 0) + 1);
  }
  return (policy) => ({
    PolicyName: policy.name,
    PolicyId: policy.id,
    Arn: policy.arn,
    Path: policy.path,
    DefaultVersionId: "v1",
    AttachmentCount: attachments.get(policy) ?? 0,
    PermissionsBoundaryUsageCount: boundaries.get(policy) ?? 0,
    IsAttachable: true,
    CreateDate: CREATED,
    UpdateDate: CREATED,
  });
}
