import { asArray, asObject, asText, type JsonObject } from "../../../system/json.ts";
import { code, table } from "../markdown-blocks.ts";
import {
  bodyText,
  joined,
  mediaBlocks,
  mediaOf,
  parameterTable,
  sampleText,
  serverList,
  summedUp,
} from "./message-text.ts";
import { describedText, type SchemaContext, typeOf } from "./schema-text.ts";
import { securityText } from "./security-text.ts";
import { dereference, type Operation, operationsAt, serverUrlsOf } from "./spec.ts";

/** One operation in Markdown, without its title. */
export function operationText(operation: Operation, context: SchemaContext): string {
  const { verb, path, webhook } = operation;
  const server = (serverUrlsOf(operation)[0] ?? serverUrlsOf(context.spec)[0] ?? "").replace(/\/+$/, "");
  return joined([
    webhook ? `Webhook ${code(path)}, sent as a ${verb} to your endpoint.` : code(`${verb} ${server}${path}`),
    detailText(operation, context, new Set()),
  ]);
}

/** `shown` has the callbacks that the page has already, since one may lead to itself. */
function detailText(operation: Operation, context: SchemaContext, shown: Set<unknown>): string {
  const { spec, prose } = context;
  const { definition, item, webhook } = operation;
  return joined([
    definition.deprecated === true ? "**Deprecated.**" : "",
    summedUp(item, context),
    describedText(definition, context),
    prose(asText(asObject(definition["x-mint"]).content) ?? ""),
    serverList(operation.servers, context),
    securityText(definition.security ?? (webhook ? undefined : spec.security), context),
    parameterTable(operation.parameters, context),
    bodyText(webhook ? "Payload" : "Request body", dereference(spec, definition.requestBody), context),
    ...responseBlocks(asObject(definition.responses), context),
    callbackText(definition.callbacks, context, shown),
    ...codeSamplesOf(definition).map((node) => {
      const {
        lang,
        language = lang,
        label,
        name = label,
        source,
        code: text = source,
      } = dereference(spec, node);
      return joined([name === language ? "" : asText(name), sampleText(text, asText(language) ?? "")]);
    }),
  ]);
}

/** As Redocly, Mintlify and ReadMe spell them. */
function codeSamplesOf(definition: JsonObject): unknown[] {
  const lists = [
    definition["x-codeSamples"],
    definition["x-code-samples"],
    asObject(definition["x-readme"])["code-samples"],
  ];
  return lists.flatMap(asArray);
}

/** Answers that need no more than a line share one table. */
function responseBlocks(responses: JsonObject, context: SchemaContext): string[] {
  const blocks: string[] = [];
  const rows: string[][] = [];
  for (const [status, node] of Object.entries(responses)) {
    if (status.startsWith("x-")) continue;
    const response = dereference(context.spec, node);
    const media = mediaOf(response, context);
    const types = media.map(([, { schema }]) => typeOf(schema, context));
    const isBrief = media.every(
      ([type, each], at) =>
        !status.startsWith("2") && joined(mediaBlocks(type, each, context)) === `Type: ${types[at]}.`,
    );
    if (isBrief && !response.headers && !response.links) {
      const bodies = media.map(
        ([type], at) => `${types[at]}${type === "application/json" ? "" : ` as ${code(type)}`}`,
      );
      rows.push([status, summedUp(response, context), bodies.join(", ")]);
    } else blocks.push(bodyText(`Response ${status}`, response, context));
  }
  return rows.length > 0 ? [...blocks, table(["Status", "Meaning", "Body"], rows)] : blocks;
}

/** The requests that the API makes in return, which is how OpenAPI 3.0 describes webhooks. */
export function callbackText(callbacks: unknown, context: SchemaContext, shown = new Set<unknown>()): string {
  const blocks = Object.entries(asObject(callbacks)).flatMap(([name, node]) => {
    const key = asObject(node).$ref ?? node;
    if (shown.has(key)) return [];
    shown.add(key);
    return operationsAt(context.spec, dereference(context.spec, node), true).flatMap((operation) => [
      `**Callback ${name}:** ${code(`${operation.verb} ${operation.path}`)}`,
      asText(operation.definition.summary),
      detailText(operation, context, shown),
    ]);
  });
  return joined(blocks);
}
