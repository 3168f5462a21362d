import { type Grant, keyOf, mapTexts } from "./grant";
import { labelOf } from "./label";
import { fingerprint } from "./text";

export const SECRET = "[secret]";

/** What must not be shown. All of it is lower case, since the clouds may answer in another case. */
export interface Secrets {
  /** Secret arguments: members, roles, ARNs, names, conditions. */
  readonly values: readonly string[];
  /** The names of the inline policies whose documents are secret. */
  readonly documents: readonly string[];
  /** Pieces of secrets and credentials, which an error could quote. */
  readonly fragments: readonly string[];
}

export const NO_SECRETS: Secrets = { values: [], documents: [], fragments: [] };

// A shorter secret is hidden only as a whole word, or it would blot out other grants' names.
const SHORTEST_HIDDEN_ANYWHERE = 6;

/** The one way from a real grant or message to one that may be shown. */
export class Mask {
  private readonly values: ReadonlySet<string>;
  private readonly inField: RegExp | undefined;
  private readonly inMessage: RegExp | undefined;

  constructor(private readonly secrets: Secrets) {
    this.values = new Set(secrets.values);
    this.inField = anyOf(secrets.values.filter((value) => value.length >= SHORTEST_HIDDEN_ANYWHERE));
    this.inMessage = anyOf([...secrets.values, ...secrets.fragments]);
  }

  text(text: string): string {
    return this.inMessage ? text.replace(this.inMessage, SECRET) : text;
  }

  field(value: string): string {
    if (this.values.has(value.toLowerCase())) return SECRET;
    return this.inField ? value.replace(this.inField, SECRET) : value;
  }

  get hidesAnyDocument(): boolean {
    return this.secrets.documents.length > 0;
  }

  hidesDocument(name: string): boolean {
    return this.secrets.documents.includes(name.toLowerCase());
  }

  /** An inline policy's document gives way to its fingerprint. */
  grant(grant: Grant): Grant {
    if (grant.kind === "inlinePolicy") {
      const document = this.hidesDocument(grant.name) ? SECRET : `#${fingerprint(keyOf(grant))}`;
      return { kind: grant.kind, name: this.field(grant.name), document };
    }
    return this.values.size === 0 ? grant : mapTexts(grant, (text) => this.field(text));
  }

  label(grant: Grant): string {
    return labelOf(this.grant(grant));
  }
}

function anyOf(texts: readonly string[]): RegExp | undefined {
  const patterns = [...new Set(texts)]
    .filter(Boolean)
    .sort((a, b) => b.length - a.length)
    .map((text) => {
      const literal = text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&");
      return text.length < SHORTEST_HIDDEN_ANYWHERE ? `(?<!\\w)${literal}(?!\\w)` : literal;
    });
  return patterns.length ? new RegExp(patterns.join("|"), "gi") : undefined;
}
