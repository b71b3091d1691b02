import { asArray, asObject, asText, type JsonObject } from "../../../system/json.ts";
import { code, table } from "../markdown-blocks.ts";
import { joined } from "./message-text.ts";
import { describedText, type SchemaContext } from "./schema-text.ts";
import { dereference } from "./spec.ts";

/** The ways to sign in to an operation, in one line. */
export function securityText(requirements: unknown, context: SchemaContext): string {
  if (requirements === undefined) return "";
  const schemes = schemesOf(context.spec);
  const describe = ([name, scopes]: [string, unknown]): string => {
    // OpenAPI 3.2 may give a scheme by its pointer.
    const scheme = dereference(context.spec, schemes[name] ?? { $ref: name });
    const flows = Object.values(asObject(scheme.flows)).flatMap(
      (flow) => asText(asObject(flow).tokenUrl) ?? [],
    );
    const notes = [
      describedText(scheme, context).replace(/\s+/g, " ").replace(/\.$/, ""),
      scheme.deprecated === true ? "deprecated" : "",
      flows.length > 0 ? `token from ${[...new Set(flows)].map(code).join(" or ")}` : "",
      asArray(scopes).length > 0 ? `scopes ${asArray(scopes).map(code).join(", ")}` : "",
    ].filter(Boolean);
    const how = credentialText(scheme) ?? code(name);
    return notes.length > 0 ? `${how} (${notes.join("; ")})` : how;
  };
  const ways = asArray(requirements).map(
    (way) => Object.entries(asObject(way)).map(describe).join(" and ") || "none",
  );
  return `**Authentication:** ${[...new Set(ways)].join(", or ") || "none"}.`;
}

function schemesOf(spec: JsonObject): JsonObject {
  return asObject(asObject(spec.components).securitySchemes);
}

function credentialText({ type, name, in: place, scheme }: JsonObject): string | undefined {
  if (type === undefined) return undefined;
  if (type === "apiKey") return `${code(String(name))} ${place}`;
  if (type === "mutualTLS") return "a client certificate";
  const word = (type === "http" && asText(scheme)) || "bearer";
  return code(
    `Authorization: ${word.charAt(0).toUpperCase()}${word.slice(1).replace(/^(asic|earer)$/i, (rest) => rest.toLowerCase())}`,
  );
}

/** Each scheme of the file in full, with its flows and their scopes. */
export function schemeBlocks(context: SchemaContext): string[] {
  const settings = (holder: JsonObject): string[] =>
    Object.entries(holder).flatMap(([key, value]) =>
      /Url$|^bearerFormat$/.test(key) ? `${key} ${code(value)}` : [],
    );
  return Object.entries(schemesOf(context.spec)).map(([name, node]) => {
    const scheme = dereference(context.spec, node);
    const flows = Object.entries(asObject(scheme.flows)).filter(([flow]) => !flow.startsWith("x-"));
    const scopes = flows.flatMap(([flow, each]) => {
      const rows = Object.entries(asObject(asObject(each).scopes)).map(([scope, meaning]) => [
        code(scope),
        context.prose(asText(meaning) ?? ""),
      ]);
      return [
        `The ${code(flow)} flow: ${settings(asObject(each)).join(", ")}.`,
        rows.length > 0 ? table(["Scope", "Meaning"], rows) : "",
      ];
    });
    const facts = [credentialText(scheme), ...settings(scheme)].filter(Boolean).join(", ");
    return joined([`**${name}:** ${facts}.`, describedText(scheme, context), ...scopes]);
  });
}
