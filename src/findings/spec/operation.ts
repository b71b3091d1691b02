import type { RequestPart } from "../../record/formats/spec-evidence.ts";
import { dereference, type Operation, schemaOfParameter } from "../../serve/docs/openapi/spec.ts";
import { asArray, asObject, asText, type JsonObject } from "../../system/json.ts";
import type { DocRequest, Parameter } from "../requests/doc-request.ts";
import { placed } from "../requests/placed-text.ts";
import { hasGap } from "../requests/placeholders.ts";
import { counterpartAmong, doubted, type Mismatch } from "./mismatch.ts";
import { CLOSE, nearName, SLIP } from "./near-name.ts";
import { operationName, type Route, type Target } from "./routes.ts";
import { fieldNamesOf, shapesOf } from "./shapes.ts";
import { valueMismatches } from "./values.ts";

/** Any request may have these, whatever the OpenAPI file says. */
const COMMON_HEADER =
  /^(?:accept(?:-\w+)?|content-\w+|user-agent|cookie|origin|referer|cache-control|connection|if-.*)$/i;
export const CREDENTIAL = /auth|key$|token$/i;
const LINK_ABOUT_PARAMETERS = /\bparameters\b[^.[\]]{0,80}\[[^\]]{1,80}\]\(([^)#\s]+)/i;

/** A header or a query parameter that carries a key. */
interface Credential {
  in: string;
  name: string;
  /** The word before the key, as `Bearer`. */
  scheme?: string;
}

export interface Sample {
  spec: JsonObject;
  request: DocRequest;
  target: Target;
  route: Route;
  /** The paths of the pages that show it. */
  pages: readonly string[];
}

/** The schemas of a request body or an answer in JSON or as a form, each with the examples that stand beside it. */
export function contentSchemas(spec: JsonObject, holder: unknown): unknown[] {
  return Object.entries(asObject(dereference(spec, holder).content)).flatMap(([type, content]) => {
    const { schema, example, examples: named } = dereference(spec, content);
    if (!schema || !/json|form|\*/i.test(type)) return [];
    const examples = Object.values(asObject(named)).map((each) => {
      const { value, dataValue } = dereference(spec, each);
      return value ?? dataValue;
    });
    return example || named ? { allOf: [schema], example, examples } : schema;
  });
}

const bodies = new WeakMap<Operation, unknown>();

/** Undefined where the operation has no body, or does not describe it. */
export function bodySchemaOf(spec: JsonObject, operation: Operation): unknown {
  return bodies.getOrInsertComputed(operation, ({ definition }) => {
    const schemas = contentSchemas(spec, definition.requestBody);
    return schemas.length > 1 ? { anyOf: schemas } : schemas[0];
  });
}

/** Where a request differs from the operation that it is. */
export function operationMismatches(sample: Sample): Mismatch[] {
  const { spec, route } = sample;
  // The ways to sign in. Each needs all of its credentials.
  const credentials = asArray(route.operation.definition.security ?? spec.security).map((way) =>
    credentialsFor(spec, way),
  );
  return [
    ...pathValues(sample),
    ...parameters(sample, "query", credentials),
    ...parameters(sample, "header", credentials),
    ...(credentials.flat().length > 0 ? schemes(sample) : []),
    ...body(sample),
  ];
}

function textMismatches(
  { spec, route }: Sample,
  part: RequestPart,
  given: Parameter,
  declared: JsonObject,
): Mismatch[] {
  const { name, value, line } = given;
  const context = { spec, operation: operationName(route.operation), part, isText: true };
  return valueMismatches({ kind: "string", line, ...placed(value, line) }, declared.schema, context, name);
}

function pathValues(sample: Sample): Mismatch[] {
  const { route, target } = sample;
  const templates = route.steps.slice(route.steps.length - target.steps.length);
  return target.steps.flatMap(({ text, line }, at) => {
    const declared = route.operation.parameters.find(({ name }) => `{${name}}` === templates[at]);
    return declared
      ? textMismatches(sample, "path", { name: String(declared.name), value: text, line }, declared)
      : [];
  });
}

function parameters(
  sample: Sample,
  part: "query" | "header",
  credentials: readonly Credential[][],
): Mismatch[] {
  const { spec, request, route } = sample;
  const operation = operationName(route.operation);
  const keyOf = (name: unknown): string =>
    part === "header" ? String(name).toLowerCase() : String(name).replace(/\[.*/, "");
  const declared = route.operation.parameters.flatMap((each) => {
    if (part === "query" && each.in === "querystring") return queryFields(spec, each);
    return each.in === part ? [each] : [];
  });
  const given = part === "query" ? request.query : request.headers;
  if (given.length === 0 && (part === "header" || !declared.some(({ required }) => required))) return [];
  const sent = new Set(given.map(({ name }) => keyOf(name)));
  const isSent = (each: Credential): boolean =>
    (each.in === "query" ? request.query : request.headers).some(
      ({ name }) => name.toLowerCase() === each.name.toLowerCase(),
    );
  const keys = credentials.flat().filter((each) => each.in === part);
  const objects = part === "query" ? declared.filter(({ schema }) => isObjectSchema(spec, schema)) : [];
  const names = [
    ...[...declared, ...keys].map(({ name }) => String(name)),
    ...objects.flatMap(({ schema }) => [...fieldNamesOf(spec, schema)]),
  ];
  const known = new Set(names.map(keyOf));
  const unused = names.filter((name) => !sent.has(keyOf(name)));

  const isSignedIn = credentials.some((each) => each.length > 0 && each.every(isSent));
  // Samples often leave out the key altogether. One that sends part of it means to send it all.
  const begun = isSignedIn ? [] : (credentials.find((each) => each.some(isSent)) ?? []);
  const absent = new Set(
    [
      ...declared.filter(
        (each) => each.required === true && !objects.includes(each) && !hasDefault(spec, each),
      ),
      ...begun.filter((each) => each.in === part),
    ].flatMap(({ name }) => (sent.has(keyOf(name)) || COMMON_HEADER.test(String(name)) ? [] : String(name))),
  );

  const isAlone = request.complete && given.filter(({ name }) => !known.has(keyOf(name))).length === 1;
  const found = given.flatMap((parameter): Mismatch[] => {
    const { name, line } = parameter;
    const own = declared.find((each) => keyOf(each.name) === keyOf(name));
    if (own) return name.includes("[") ? [] : textMismatches(sample, part, parameter, own);
    if (known.has(keyOf(name)) || known.has(keyOf(name.split(".")[0]))) return [];
    const unknown = (instead: string | undefined): Mismatch[] => {
      const advice =
        instead === undefined && isAlone && part === "query"
          ? counterpartAmong(name, [...absent], unused)
          : { instead: instead ?? null };
      absent.delete(advice.instead ?? "");
      return [
        {
          line,
          wrong: name,
          ...advice,
          disagreement: { code: "unknown", operation, part, name },
        },
      ];
    };
    if (part === "header") {
      if (COMMON_HEADER.test(name)) return [];
      const owed = isSignedIn ? [] : keys.filter((each) => !isSent(each)).map((each) => each.name);
      const meant = nearName(name, unused, SLIP) ?? nearName(name, [...absent, ...owed]);
      return meant || (owed.length > 0 && CREDENTIAL.test(name)) ? unknown(meant ?? owed[0]) : [];
    }
    const slip = nearName(name, names, SLIP);
    const meant = slip ?? nearName(name, absent) ?? nearName(name, unused, CLOSE);
    if (slip) return unknown(slip);
    const described = [route.operation.definition, ...declared].map(
      ({ description }) => asText(description) ?? "",
    );
    const isOpen = objects.some(({ schema }) =>
      shapesOf(spec, schema).some((each) => each.others || each.properties.size === 0),
    );
    if (isOpen || described.some((text) => text.includes(`\`${name}`))) return [];
    // A file may leave its parameters to a page, which is then the one that knows them.
    const texts = [described[0], asText(asObject(spec.info).description)];
    const link = texts.map((text) => LINK_ABOUT_PARAMETERS.exec(text ?? "")?.[1]).find(Boolean);
    if (link && !meant && sample.pages.some((page) => page.endsWith(link.replace(/^\w+:\/\/[^/]*/, ""))))
      return [];
    return doubted(unknown(meant), (link || declared.length === 0) && !meant ? "open_ended" : undefined);
  });

  const line = (part === "header" ? given.at(-1)?.line : sample.target.steps.at(-1)?.line) ?? request.line;
  const missing = [...(request.complete ? absent : [])].map(
    (name): Mismatch => ({
      line,
      wrong: null,
      instead: null,
      disagreement: { code: "missing", operation, part, name },
    }),
  );
  return [...found, ...missing];
}

/** OpenAPI 3.2 may describe the whole query at once. A plain form is its fields, and any other kind may hold any name. */
function queryFields(spec: JsonObject, whole: JsonObject): JsonObject[] {
  const schema = schemaOfParameter(spec, whole);
  if (
    !Object.keys(asObject(whole.content)).some((type) => type.includes("form")) ||
    !isObjectSchema(spec, schema)
  )
    return [{ name: whole.name, schema: { type: "object" } }];
  const { properties, required } = dereference(spec, schema);
  const fields = Object.entries(asObject(properties)).map(([name, field]) => ({
    name,
    schema: field,
    required: asArray(required).includes(name),
  }));
  return [...fields, { name: whole.name, schema }];
}

function isObjectSchema(spec: JsonObject, schema: unknown): boolean {
  return shapesOf(spec, schema).some(
    ({ types, properties }) => types.includes("object") || properties.size > 0,
  );
}

function hasDefault(spec: JsonObject, { schema }: JsonObject): boolean {
  return shapesOf(spec, schema).some(({ isSupplied }) => isSupplied);
}

const credentialLists = new WeakMap<JsonObject, Credential[]>();

/** Those of the security schemes that are the keys of `named`. */
function credentialsFor(spec: JsonObject, named: unknown): Credential[] {
  return credentialLists.getOrInsertComputed(asObject(named), () => readCredentials(spec, named));
}

function readCredentials(spec: JsonObject, named: unknown): Credential[] {
  const defined = asObject(asObject(spec.components).securitySchemes);
  return Object.keys(asObject(named)).flatMap((id): Credential[] => {
    const { type, scheme, name, in: place } = dereference(spec, defined[id]);
    if (type === "apiKey") return [{ in: String(place), name: String(name) }];
    if (type === undefined || type === "mutualTLS") return [];
    const word = type === "http" ? String(scheme) : "bearer";
    return [{ in: "header", name: "Authorization", scheme: word.charAt(0).toUpperCase() + word.slice(1) }];
  });
}

/** Any scheme of the file will do, as an operation seldom lists all that it takes. */
function schemes({ spec, request, route }: Sample): Mismatch[] {
  const header = request.headers.find(({ name }) => name.toLowerCase() === "authorization");
  const ways = credentialsFor(spec, asObject(spec.components).securitySchemes).filter(
    ({ name }) => name.toLowerCase() === "authorization",
  );
  const allowed = [...new Set(ways.flatMap(({ scheme }) => scheme ?? []))];
  const word = /^([A-Za-z-]+) +\S/.exec(header?.value ?? "")?.[1];
  if (!header || !word || hasGap(word) || ways.length === 0 || ways.some(({ scheme }) => !scheme)) return [];
  if (allowed.some((scheme) => scheme.toLowerCase() === word.toLowerCase())) return [];
  const about = { operation: operationName(route.operation), part: "header", name: header.name } as const;
  const instead = allowed.length === 1 ? (allowed[0] ?? null) : null;
  return [
    {
      line: header.line,
      wrong: word,
      instead,
      disagreement: { code: "not_allowed", ...about, value: word, allowed },
    },
  ];
}

function body({ spec, request, route }: Sample): Mismatch[] {
  const { operation } = route;
  const schema = bodySchemaOf(spec, operation);
  if (schema === undefined) return [];
  const isOwed = dereference(spec, operation.definition.requestBody).required === true;
  const { body, complete, line } = request;
  if (!body && !(complete && isOwed)) return [];
  const type = request.headers.find(({ name }) => name.toLowerCase() === "content-type")?.value ?? "";
  if (/ndjson|jsonl|text\//.test(type)) return [];
  // Files often give an update the schema of the whole record.
  const isComplete = complete && operation.verb !== "PATCH";
  const context = {
    spec,
    operation: operationName(operation),
    part: "body",
    isText: body?.format !== "json",
    isComplete,
  } as const;
  return valueMismatches(
    body?.value ?? { kind: "object", line, fields: [], partial: false },
    schema,
    context,
  );
}
