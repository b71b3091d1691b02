import { reasonOf, usageError } from "../../../system/error.ts";
import { asObject, type JsonObject } from "../../../system/json.ts";
import { grouped } from "../../../system/text/plural.ts";
import { readTextFile } from "../../../system/text/text-file.ts";
import { parseYaml } from "../../../system/text/yaml.ts";

const LIMIT_MIB = 50;
const DEEPEST = 200;
const MOST_VALUES = 5_000_000;

export interface SpecFile {
  path: string;
  text: string;
}

/** What a description was read from. */
interface Origin {
  /** Its own file, then those that it refers to. */
  files: SpecFile[];
  /** As it was before it was converted. */
  swagger?: JsonObject;
}

const origins = new WeakMap<JsonObject, Origin>();

/** Undefined for a description that `loadOpenApi` did not give. */
export function originOf(spec: JsonObject): Origin | undefined {
  return origins.get(spec);
}

/**
 * An OpenAPI file in JSON or YAML, with the files that it refers to folded in. Nothing is downloaded.
 * Swagger 2.0 comes back as OpenAPI 3.0.
 */
export async function loadOpenApi(path: string): Promise<JsonObject> {
  const text = readTextFile(path, "the OpenAPI file", LIMIT_MIB);
  const spec = asObject(await parse(text, path));
  const version = spec.openapi ?? spec.swagger;
  if (version === undefined)
    throw refusal(path, "is not an OpenAPI file", 'It needs a top-level key such as "openapi: 3.1.0".');
  const isSwagger = spec.openapi === undefined;
  if (!(isSwagger ? /^2(\.0|$)/ : /^3(\.[012](?!\d)|$)/).test(String(version))) {
    const problem = `is of version ${JSON.stringify(version)}, and pdesk reads Swagger 2.0 and OpenAPI 3.0 to 3.2`;
    throw refusal(path, problem, "Convert it to one of those.");
  }
  const files = [{ path, text }];
  const whole = await bundled(spec, path, files);
  const loaded = isSwagger ? await converted(whole, path) : whole;
  origins.set(loaded, { files, ...(isSwagger && { swagger: whole }) });
  return loaded;
}

async function converted(swagger: JsonObject, path: string): Promise<JsonObject> {
  const { fromSwagger } = await import("./swagger.ts");
  try {
    return fromSwagger(swagger);
  } catch (error) {
    throw refusal(path, `is not valid Swagger 2.0: ${reasonOf(error)}`, "Mend it with an OpenAPI linter.");
  }
}

async function bundled(spec: JsonObject, path: string, files: SpecFile[]): Promise<JsonObject> {
  if (!survey(spec, path).isSplit) return spec;

  const { bundle } = await import("@apidevtools/json-schema-ref-parser");
  const resolve = {
    http: false,
    file: { read: ({ url }: { url: string }) => readPart(decodeURIComponent(url), files) },
  };
  const whole = await bundle(path, spec, { resolve }).catch((error: unknown) => {
    const reason = reasonOf(error).split("\n")[0]?.trim();
    throw refusal(
      path,
      `has a $ref that cannot be followed: ${reason}`,
      "Mend it, or bundle the file first.",
    );
  });
  survey(whole, path);
  return asObject(whole);
}

/** A file that a `$ref` names is held to the limits before the bundler walks it. */
async function readPart(path: string, files: SpecFile[]): Promise<string | object> {
  const text = readTextFile(path, "the OpenAPI file", LIMIT_MIB);
  files.push({ path, text });
  const part = /\.(json|ya?ml)$/i.test(path) ? await parse(text, path) : undefined;
  survey(part, path);
  return typeof part === "object" && part !== null ? part : text;
}

async function parse(text: string, path: string): Promise<unknown> {
  const json = text.trimStart().startsWith("{") && !/\.ya?ml$/i.test(path);
  try {
    return json ? JSON.parse(text) : parseYaml(text);
  } catch (error) {
    if (error instanceof RangeError) throw tooLarge(path);
    const line = (await import("../../../system/text/placed-data.ts")).syntaxErrorLine(text, json);
    throw refusal(
      path,
      `is not valid ${json ? "JSON" : "YAML"}${line ? ` at line ${line}` : ""}: ${reasonOf(error)}`,
      "Mend it with an OpenAPI linter.",
    );
  }
}

/** Refuses what is over the limits, as YAML aliases can make a small file endless or circular. */
function survey(document: unknown, path: string): { isSplit: boolean } {
  let values = 0;
  let isSplit = false;
  const visit = (node: unknown, depth: number): void => {
    if (++values > MOST_VALUES || depth > DEEPEST) throw tooLarge(path);
    if (typeof node !== "object" || node === null) return;
    if ("$ref" in node && typeof node.$ref === "string" && !/^(#|https?:)/.test(node.$ref)) isSplit = true;
    for (const child of Object.values(node)) visit(child, depth + 1);
  };
  visit(document, 0);
  return { isSplit };
}

function tooLarge(path: string): Error {
  const limits = `${DEEPEST} levels or ${grouped(MOST_VALUES)} values`;
  return refusal(path, `expands to more than ${limits}`, "Use $ref in place of YAML aliases.");
}

function refusal(path: string, problem: string, remedy: string): Error {
  return usageError("bad_openapi", `${path} ${problem}.`, remedy);
}
