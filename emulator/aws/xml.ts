export type Xml = string | number | boolean | undefined | Xml[] | Map<string, number> | XmlFields;
export interface XmlFields {
  [element: string]: Xml;
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

/** Writes a value in the query protocol's XML, where a list is a run of `member` elements. */
export function toXml(value: Xml): string {
  if (typeof value !== "object") return String(value).replace(/[&<>"]/g, (character) => ENTITIES[character] ?? "");
  if (Array.isArray(value)) return value.map((item) => `<member>${toXml(item)}</member>`).join("");
  if (value instanceof Map) return [...value].map(([key, count]) => toXml({ entry: { key, value: count } })).join("");
  let text = "";
  for (const name in value) {
    if (value[name] !== undefined) text += `<${name}>${toXml(value[name])}</${name}>`;
  }
  return text;
}
