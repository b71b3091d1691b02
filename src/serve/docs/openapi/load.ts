import { reasonOf, usageError } from "../../../system/error.ts";
import { asObject, isObject, type JsonObject } from "../../../system/json.ts";
import { grouped } from "../../../system/text/plural.ts";
import { readTextFile } from "../../../system/text/text-file.ts";
import { parseYaml } from "../../../system/text/yaml.ts";

const LIMIT_MIB = 50;
const DEEPEST = 200;
const MOST_VALUES = 5_000_000;

/** An OpenAPI 3.0 or 3.1 file in JSON or YAML, with the files that it refers to folded in. Nothing is downloaded. */
export async function loadOpenApi(path: string): Promise<JsonObject> {
  const spec = await parse(readTextFile(path, "the OpenAPI file", LIMIT_MIB), path);
  if (asObject(spec).swagger !== undefined) {
    throw refusal(
      path,
      "is Swagger 2.0, and pdesk reads OpenAPI 3.0 and 3.1",
      "Convert it, for example with swagger2openapi.",
    );
  }
  if (!isObject(spec) || !/^3(\.|$)/.test(String(spec.openapi))) {
    throw refusal(path, "is not an OpenAPI 3 file", 'It needs a top-level key such as "openapi: 3.1.0".');
  }
  if (!survey(spec, path).isSplit) return spec;

  const { bundle } = await import("@apidevtools/json-schema-ref-parser");
  const resolve = { http: false, file: { read: readPart } };
  const bundled = await bundle(path, spec, { resolve }).catch((error: unknown) => {
    const reason = reasonOf(error).split("\n")[0]?.trim();
    throw refusal(
      path,
      `has a $ref that cannot be followed: ${reason}`,
      "Mend it, or bundle the file first.",
    );
  });
  survey(bundled, path);
  return asObject(bundled);
}

/** A file that a `$ref` names is held to the limits before the bundler walks it. */
async function readPart({ url }: { url: string }): Promise<string | object> {
  const path = decodeURIComponent(url);
  const text = readTextFile(path, "the OpenAPI file", LIMIT_MIB);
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
