// The parts of a request or an answer in Markdown: parameters, headers, bodies and examples.
import { asArray, asObject, asText, isObject, type JsonObject } from "../../../system/json.ts";
import { code, fenced, table } from "../markdown-blocks.ts";
import {
  describedText,
  fieldRows,
  notesOn,
  type SchemaContext,
  schemaText,
  typeOf,
  valueText,
} from "./schema-text.ts";
import { dereference, pointedAt, schemaOfParameter } from "./spec.ts";

const SEPARATORS: Record<string, string> = { form: ",", spaceDelimited: "%20", pipeDelimited: "|" };

interface Example {
  /** Its name, summary and description. */
  about: string;
  values: unknown[];
}

export function joined(blocks: readonly (string | undefined)[]): string {
  return blocks.filter(Boolean).join("\n\n");
}

/** Each parameter, followed by its fields if it is an object. */
export function parameterTable(parameters: readonly JsonObject[], context: SchemaContext): string {
  const rows = parameters.flatMap((parameter) => {
    const [name, place] = [String(parameter.name), String(parameter.in)];
    const schema = schemaOfParameter(context.spec, parameter);
    const media = mediaOf(parameter, context);
    const facts = [
      ...["deprecated", "allowEmptyValue"].filter((key) => parameter[key] === true),
      ...styleFacts(parameter, schema, context),
      ...media.flatMap(([type, each]) => [`written as ${code(type)}`, ...encodingFacts(each, context)]),
      ...[parameter, ...media.map(([, each]) => each)]
        .flatMap((holder) => examplesOf(holder, context))
        .map(({ about, values }) =>
          ["example", values.map(valueText).join(" or "), about && `for ${about}`].filter(Boolean).join(" "),
        ),
    ];
    const description = describedText(parameter, context);
    const notes = notesOn(schema, context, { facts });
    const isFlat =
      place === "querystring"
        ? media.every(([type]) => /form/.test(type))
        : place === "query" && media.length === 0 && isExploded(parameter);
    const spelled = (path: string): string => {
      if (parameter.style === "deepObject") return name + path.replace(/\.([^.[]+)/g, "[$1]");
      return isFlat && path.startsWith(".") ? path.slice(1) : name + path;
    };
    return [
      [
        code(name),
        place,
        typeOf(schema, context),
        parameter.required === true ? "yes" : "no",
        notes.startsWith(description) ? notes : `${description} ${notes}`.trim(),
      ],
      ...fieldRows(schema, context).map((row) => [
        code(spelled(row.path)),
        `${place}, in ${code(name)}`,
        row.type,
        row.required,
        row.notes,
      ]),
    ];
  });
  return rows.length > 0
    ? `**Parameters**\n\n${table(["Name", "In", "Type", "Required", "Description"], rows)}`
    : "";
}

function isExploded({ style = "form", explode }: JsonObject): boolean {
  return explode === undefined ? style === "form" : explode === true;
}

/** How a value is written, by OpenAPI's name for it and, for a list or an object in a query, by example. */
function styleFacts(parameter: JsonObject, schema: unknown, { spec }: SchemaContext): string[] {
  const { name, style = "form" } = parameter;
  const stated = ["style", "explode", "allowReserved"].flatMap((key) =>
    key in parameter ? `${key} ${code(parameter[key])}` : [],
  );
  if (parameter.in !== "query" || parameter.content) return stated;
  const { type, properties } = dereference(spec, schema);
  const is = (kind: string): boolean => [type].flat().includes(kind);
  const separator = SEPARATORS[String(style)];
  const sentAs = (query: string): string[] => [...stated, `sent as ${code(query)}`];
  if (style === "deepObject") return is("object") || properties ? sentAs(`${name}[FIELD]=VALUE`) : stated;
  if (separator === undefined) return stated;
  if (is("object") || properties)
    return sentAs(isExploded(parameter) ? "FIELD=VALUE" : `${name}=FIELD${separator}VALUE`);
  // Many files that give no style do not mean the default one.
  if (!is("array") || stated.length === 0) return stated;
  return sentAs(isExploded(parameter) ? `${name}=A&${name}=B` : `${name}=A${separator}B`);
}

export function mediaOf({ content }: JsonObject, { spec }: SchemaContext): [string, JsonObject][] {
  return Object.entries(asObject(content)).map(([type, media]) => [type, dereference(spec, media)]);
}

function examplesOf({ example, examples }: JsonObject, context: SchemaContext): Example[] {
  const named = Object.entries(Array.isArray(examples) ? { ...examples } : asObject(examples)).map(
    ([name, node]): Example => {
      const each = withOwnValue(dereference(context.spec, node), context);
      const values = ["value", "dataValue", "serializedValue", "externalValue"].flatMap((key) =>
        key in each ? [each[key]] : [],
      );
      const isBare =
        values.length === 0 && !("summary" in each || "description" in each || "$ref" in asObject(node));
      if (isBare) return { about: name, values: [node] };
      const title = asText(each.summary) ?? (name === "default" ? "" : name);
      return {
        about: [context.prose(title), describedText(each, context)].filter(Boolean).join(": "),
        values,
      };
    },
  );
  return example === undefined
    ? named
    : [{ about: "", values: [withOwnValue({ value: example }, context).value] }, ...named];
}

/** Many files give an example's value as a `$ref`, to the value or to another example. */
function withOwnValue(example: JsonObject, { spec }: SchemaContext): JsonObject {
  const target = pointedAt(spec, asText(asObject(example.value).$ref) ?? "");
  if (target === undefined) return example;
  return isObject(target) && "value" in target
    ? { ...target, ...example, value: target.value }
    : { ...example, value: target };
}

export function exampleBlocks(holder: JsonObject, type: string, context: SchemaContext): string[] {
  return examplesOf(holder, context).map(({ about, values }) =>
    joined([
      about && `Example: ${about}`,
      ...values.map((value) =>
        sampleText(
          value,
          typeof value === "string" ? (/json|xml|yaml|html|csv/.exec(type)?.[0] ?? "") : "json",
        ),
      ),
    ]),
  );
}

export function sampleText(value: unknown, language: string): string {
  if (value === undefined) return "";
  return fenced(typeof value === "string" ? value : JSON.stringify(value, null, 2), language);
}

/** How the fields of a form, or the parts of a multipart body, are written. */
function encodingFacts(
  { encoding, prefixEncoding, itemEncoding }: JsonObject,
  context: SchemaContext,
): string[] {
  const parts = [
    ...Object.entries(asObject(encoding)).map(([name, how]) => [code(name), how] as const),
    ...asArray(prefixEncoding).map((how, at) => [`part ${at}`, how] as const),
    ...(itemEncoding ? [["each part", itemEncoding] as const] : []),
  ];
  return parts.flatMap(([label, node]) => {
    const how = asObject(node);
    const facts = [
      ...["contentType", "style", "explode", "allowReserved"].flatMap((key) =>
        key in how ? `${key} ${code(how[key])}` : [],
      ),
      ...headersOf(how, "", context).map((header) => {
        const schema = schemaOfParameter(context.spec, header);
        return [
          `the header ${code(header.name)}:`,
          typeOf(schema, context),
          describedText(header, context),
          notesOn(schema, context),
        ]
          .filter(Boolean)
          .join(" ");
      }),
      ...encodingFacts(how, context).map((inner) => `within it, ${inner}`),
    ];
    return facts.length > 0 ? `${label} has ${facts.join(", ")}` : [];
  });
}

export function headersOf({ headers }: JsonObject, place: string, { spec }: SchemaContext): JsonObject[] {
  return Object.entries(asObject(headers)).map(([name, header]) => ({
    ...dereference(spec, header),
    name,
    in: place,
  }));
}

export function mediaBlocks(type: string, media: JsonObject, context: SchemaContext): string[] {
  const { schema, itemSchema } = media;
  return [
    describedText(media, context),
    schema === undefined ? "" : schemaText(schema, context),
    itemSchema === undefined ? "" : `Each item of the stream:\n\n${schemaText(itemSchema, context)}`,
    encodingFacts(media, context)
      .map((fact) => `- Encoding: ${fact.replace(/\s+/g, " ")}`)
      .join("\n"),
    ...exampleBlocks(media, type, context),
  ].filter(Boolean);
}

/** The summary and the description of an answer, a path or a tag. */
export function summedUp(holder: JsonObject, context: SchemaContext): string {
  const summary = context.prose(asText(holder.summary) ?? "");
  return joined([...new Set([summary, describedText(holder, context)])]);
}

/** A request's body or an answer. What several of its media types share is said once. */
export function bodyText(label: string, body: JsonObject, context: SchemaContext): string {
  const content = mediaOf(body, context);
  const seen = new Set<string>();
  const parts = content
    .map(([type, media]) => ({
      type,
      blocks: mediaBlocks(type, media, context).filter((block) => !seen.has(block) && seen.add(block)),
    }))
    .filter(({ blocks }) => blocks.length > 0);
  const description = summedUp(body, context);
  const rest = joined([
    parameterTable(headersOf(body, "response header", context), context),
    ...parts.flatMap(({ type, blocks }) => (parts.length > 1 ? [`As ${code(type)}:`, ...blocks] : blocks)),
    linkList(body.links, context),
  ]);
  if (content.length === 0 && !description && !rest) return "";
  const facts = [
    ...content.map(([type]) => code(type)),
    ...(body.required === true ? ["required"] : []),
  ].join(", ");
  return joined([`**${label}**${facts && ` (${facts})`}${description && `: ${description}`}`, rest]);
}

/** The calls that an answer's values lead to. */
export function linkList(links: unknown, context: SchemaContext): string {
  const lines = Object.entries(asObject(links)).map(([name, node]) => {
    const link = dereference(context.spec, node);
    const { operationId, operationRef, parameters, requestBody, server } = link;
    const facts = [
      code(operationId ?? operationRef ?? name),
      ...Object.entries(asObject(parameters)).map(([key, value]) => `${code(key)} from ${valueText(value)}`),
      requestBody === undefined ? "" : `the body ${valueText(requestBody)}`,
      server === undefined ? "" : `at ${serverText(asObject(server), context)}`,
    ];
    return `- Next, ${name}: ${facts.filter(Boolean).join(", ")}. ${describedText(link, context)}`
      .replace(/\s+/g, " ")
      .trim();
  });
  return lines.join("\n");
}

function serverText(server: JsonObject, context: SchemaContext): string {
  const variables = Object.entries(asObject(server.variables)).map(([name, node]) => {
    const variable = asObject(node);
    const values = asArray(variable.enum).map(valueText).join(" or ");
    const facts = [values, `default ${valueText(variable.default ?? "")}`, describedText(variable, context)];
    return `(${code(name)}: ${facts.filter(Boolean).join("; ")})`;
  });
  const words = [code(server.url ?? "/"), asText(server.name), describedText(server, context), ...variables];
  return words.filter(Boolean).join(" ").replace(/\s+/g, " ");
}

/** Empty for one plain URL, which each operation's address gives. */
export function serverList(servers: unknown, context: SchemaContext): string {
  const all = asArray(servers).map(asObject);
  if (all.length < 2 && all.every((server) => Object.keys(server).length < 2)) return "";
  return `**Servers**\n\n${all.map((server) => `- ${serverText(server, context)}`).join("\n")}`;
}
