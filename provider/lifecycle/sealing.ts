// How our records travel in Pulumi's state. A released format must open in every later release: migrate it in `opened`.
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { Refusal } from "../errors";

const FORMAT = "1";

// The engine rewrites its whole state at every step, so bytes are time. These words are part of the format.
const dictionary = Buffer.from(
  '{"kind":"role","role":"roles/","member":"user:group:serviceAccount:.iam.gserviceaccount.com"},' +
    '{"holding":{"address":{"type":"gcp:Binding","name":"//cloudresourcemanager.googleapis.com/projects/"},' +
    '{"type":"aws:RoleAccess","name":""},"target":{"id":"arn:aws:iam:::role/","label":"role in account ",' +
    '"account":{"id":"","named":false}},"scope":[["managedPolicy"],["inlinePolicy"]],' +
    '"urn":"urn:pulumi:::pulumi-nodejs:dynamic/exact-iam/","declared":[{"kind":"inlinePolicy","name":"","document":' +
    '"{\\"Version\\":\\"2012-10-17\\",\\"Statement\\":[{\\"Effect\\":\\"Allow\\",\\"Action\\":\\"\\",\\"Resource\\":\\"*\\"}]}"},' +
    '{"kind":"managedPolicy","arn":"arn:aws:iam::aws:policy/"}],"keep":[],"keepDefaults":false,"onDelete":"undo",' +
    '"allowLockout":false,"adopted":[],"linked":[],"disowned":[],"secrets":{"values":[],"documents":[],"fragments":[]}},' +
    '"removed":[]}',
);

/** Marks a value as secret on the wire, so that the engine encrypts it and never shows it. */
export function secret(value: unknown): unknown {
  return { "4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", value };
}

export function sealed(record: object): unknown {
  return secret(`${FORMAT}:${deflateRawSync(JSON.stringify(record), { dictionary }).toString("base64")}`);
}

export function opened(text: unknown): unknown {
  const [, format, packed = ""] = /^(\d+):(.*)$/.exec(typeof text === "string" ? text : "") ?? [];
  if (!format) {
    throw new Refusal(
      "this resource's state is damaged. Drop it with `pulumi state delete`; the next up adopts what is live.",
    );
  }
  if (format !== FORMAT)
    throw new Refusal("this resource's state was written by a newer pulumi-exact-iam. Upgrade the package.");
  return JSON.parse(inflateRawSync(Buffer.from(packed, "base64"), { dictionary }).toString());
}
