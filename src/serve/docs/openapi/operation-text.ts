import { asArray, asObject, asText, type JsonObject } from "../../../system/json.ts";
import { code, fenced, table } from "../markdown-blocks.ts";
import { hasOwnFields, notesOn, type SchemaContext, schemaText, typeOf } from "./schema-text.ts";
import { basePathOf, dereference, type Operation, operationsOf, serverUrlsOf } from "./spec.ts";

/** One operation in Markdown, without its title. */
export function operationText(operation: Operation, context: SchemaContext): string {
  const { spec, prose } = context;
  const { definition, verb, path, webhook } = operation;
  const server =
    (serverUrlsOf(definition)[0] ?? serverUrlsOf(spec)[0])?.replace(/\/+$/, "") ?? basePathOf(spec);
  const request = dereference(spec, definition.requestBody);
  const blocks = [
    webhook ? `Webhook ${code(path)}, sent as a ${verb} to your endpoint.` : code(`${verb} ${server}${path}`),
    definition.deprecated === true ? "**Deprecated.**" : "",
    prose(asText(definition.description) ?? ""),
    webhook ? "" : securityText(definition.security ?? spec.security, context),
    parameterTable(operation.parameters, context),
    bodyText(webhook ? "Payload" : "Request body", request, context),
    ...responseBlocks(asObject(definition.responses), context),
    ...callbackBlocks(asObject(definition.callbacks), context),
    ...asArray(definition["x-codeSamples"] ?? definition["x-code-samples"])
      .map(asObject)
      .map(({ lang, source }) => sampleText(source, String(lang))),
  ];
  return blocks.filter(Boolean).join("\n\n");
}

function securityText(requirements: unknown, { spec, prose }: SchemaContext): string {
  const schemes = asObject(asObject(spec.components).securitySchemes);
  const describe = ([name, scopes]: [string, unknown]): string => {
    const scheme = dereference(spec, schemes[name]);
    const flows = Object.values(asObject(scheme.flows)).flatMap(
      (flow) => asText(asObject(flow).tokenUrl) ?? [],
    );
    const how =
      scheme.type === "apiKey"
        ? `${code(String(scheme.name))} ${scheme.in}`
        : code(`Authorization: ${String(scheme.scheme).toLowerCase() === "basic" ? "Basic" : "Bearer"}`);
    const notes = [
      prose(asText(scheme.description) ?? "")
        .replace(/\s+/g, " ")
        .replace(/\.$/, ""),
      flows.length > 0 ? `token from ${flows.map(code).join(" or ")}` : "",
      asArray(scopes).length > 0 ? `scopes ${asArray(scopes).map(code).join(", ")}` : "",
    ].filter(Boolean);
    return notes.length > 0 ? `${how} (${notes.join("; ")})` : how;
  };
  const ways = asArray(requirements).map(
    (way) => Object.entries(asObject(way)).map(describe).join(" and ") || "none",
  );
  if (requirements === undefined) return "";
  return `**Authentication:** ${[...new Set(ways)].join(", or ") || "none"}.`;
}

function parameterTable(parameters: readonly JsonObject[], context: SchemaContext): string {
  const rows = parameters.map((parameter) => {
    const schema = parameter.schema ?? asObject(Object.values(asObject(parameter.content))[0]).schema;
    const own = Object.entries(parameter).filter(([key]) =>
      ["description", "example", "deprecated"].includes(key),
    );
    const notes = notesOn({ ...asObject(schema), ...Object.fromEntries(own) }, context);
    return [
      code(String(parameter.name)),
      String(parameter.in),
      typeOf(schema, context, 0),
      parameter.required === true ? "yes" : "no",
      notes,
    ];
  });
  return rows.length > 0
    ? `**Parameters**\n\n${table(["Name", "In", "Type", "Required", "Description"], rows)}`
    : "";
}

function bodyText(label: string, body: JsonObject, context: SchemaContext): string {
  const content = Object.entries(asObject(body.content));
  const headers = Object.entries(asObject(body.headers)).map(([name, header]) => ({
    ...dereference(context.spec, header),
    name,
    in: "response header",
  }));
  if (content.length === 0 && headers.length === 0) return "";
  const seen = new Set<string>();
  const parts = content.flatMap(([, media]) => {
    const { schema, example, examples } = asObject(media);
    const samples = [
      example,
      ...Object.values(asObject(examples)).map((each) => dereference(context.spec, each).value),
    ];
    const blocks = [
      schema === undefined ? "" : schemaText(schema, context),
      ...samples.map((sample) => sampleText(sample, "json")),
    ];
    return blocks.filter((block) => !seen.has(block) && seen.add(block));
  });
  const types = content.length > 0 ? ` (${content.map(([type]) => code(type)).join(", ")})` : "";
  const description = context.prose(asText(body.description) ?? "");
  return [
    `**${label}**${types}${description && `: ${description}`}`,
    parameterTable(headers, context),
    ...parts,
  ]
    .filter(Boolean)
    .join("\n\n");
}

/** Answers that need no more than a line share one table. */
function responseBlocks(responses: JsonObject, context: SchemaContext): string[] {
  const blocks: string[] = [];
  const rows: string[][] = [];
  for (const [status, node] of Object.entries(responses)) {
    if (status.startsWith("x-")) continue;
    const response = dereference(context.spec, node);
    const media = Object.values(asObject(response.content)).map(asObject);
    const brief = media.every(
      ({ schema, example, examples }) => !hasOwnFields(schema, context) && !example && !examples,
    );
    if (response.headers !== undefined || (media.length > 0 && (status.startsWith("2") || !brief))) {
      blocks.push(bodyText(`Response ${status}`, response, context));
    } else {
      const types = [...new Set(media.map(({ schema }) => typeOf(schema, context, 0)))].join(", ");
      rows.push([status, context.prose(asText(response.description) ?? ""), types]);
    }
  }
  return rows.length > 0 ? [...blocks, table(["Status", "Meaning", "Body"], rows)] : blocks;
}

/** The requests that the API makes in return, which is how OpenAPI 3.0 describes webhooks. */
function callbackBlocks(callbacks: JsonObject, context: SchemaContext): string[] {
  return Object.entries(callbacks).flatMap(([name, node]) =>
    operationsOf({ ...context.spec, paths: dereference(context.spec, node), webhooks: {} }).flatMap(
      ({ verb, path, definition }) => [
        `**Callback ${name}:** ${code(`${verb} ${path}`)}`,
        context.prose(asText(definition.description) ?? ""),
        bodyText("Payload", dereference(context.spec, definition.requestBody), context),
      ],
    ),
  );
}

function sampleText(value: unknown, language: string): string {
  if (value === undefined) return "";
  return fenced(typeof value === "string" ? value : JSON.stringify(value, null, 2), language);
}
