import { reasonOf, usageError } from "../../formats/error.ts";
import { asObject, isObject, type JsonObject } from "../../formats/json.ts";
import { grouped } from "../../formats/plural.ts";
import { readTextFile } from "../../formats/text-file.ts";

const LIMIT_MIB = 50;
const DEEPEST = 200;
const MOST_VALUES = 5_000_000;

/** An OpenAPI 3.0 or 3.1 file in JSON or YAML, with the files that it refers to folded in. Nothing is downloaded. */
export async function loadOpenApi(path: string): Promise<JsonObject> {
  const refuse = (problem: string, remedy: string): Error =>
    usageError("bad_openapi", `${path} ${problem}.`, remedy);
  const text = readTextFile(path, "the OpenAPI file", LIMIT_MIB);
  const json = text.trimStart().startsWith("{");
  let spec: unknown;
  try {
    spec = json ? JSON.parse(text) : Bun.YAML.parse(text);
  } catch (error) {
    throw refuse(
      `is not valid ${json ? "JSON" : "YAML"}: ${reasonOf(error)}`,
      "Mend it with an OpenAPI linter.",
    );
  }
  if (asObject(spec).swagger !== undefined) {
    throw refuse(
      "is Swagger 2.0, and pdesk reads OpenAPI 3.0 and 3.1",
      "Convert it, for example with swagger2openapi.",
    );
  }
  if (!isObject(spec) || !/^3(\.|$)/.test(String(spec.openapi))) {
    throw refuse("is not an OpenAPI 3 file", 'It needs a top-level key such as "openapi: 3.1.0".');
  }

  let values = 0;
  let split = false;
  // YAML aliases can make a small file endless or circular.
  const measure = (node: unknown, depth: number): void => {
    if (++values > MOST_VALUES || depth > DEEPEST) {
      const limits = `${DEEPEST} levels or ${grouped(MOST_VALUES)} values`;
      throw refuse(`expands to more than ${limits}`, "Use $ref in place of YAML aliases.");
    }
    if (typeof node !== "object" || node === null) return;
    if ("$ref" in node && typeof node.$ref === "string" && !/^(#|https?:)/.test(node.$ref)) split = true;
    for (const child of Object.values(node)) measure(child, depth + 1);
  };
  measure(spec, 0);
  if (!split) return spec;

  const { bundle } = await import("@apidevtools/json-schema-ref-parser");
  const bundled = await bundle(path, spec, { resolve: { http: false } }).catch((error: unknown) => {
    const reason = reasonOf(error).split("\n")[0]?.trim();
    throw refuse(`has a $ref that cannot be followed: ${reason}`, "Mend it, or bundle the file first.");
  });
  measure(bundled, 0);
  return asObject(bundled);
}
