import { looksLikeOpenApi, plainSpelling, surfaceNamedBy } from "../../docs/paths.ts";
import type { Surface } from "../../formats/mode.ts";
import { MIB } from "../../http/body.ts";

const LARGEST_INSPECTED = 64 * MIB;
/** Where API frameworks put their own docs. */
const FRAMEWORK_DOCS =
  /(^|\/)(docs|documentation|redoc|rapidoc|scalar|swagger(-ui)?(\.html)?|openapi|api-?docs)(\/|$)|^\/sse$/;

/**
 * Many API servers publish their own OpenAPI file or docs. Those would get round a surface that is off,
 * and would go uncounted where it is on, so they are never forwarded. `declared` is true for a known operation,
 * which may well have a parameter such as `README.md`.
 */
export function isDocsByName(path: string, declared: boolean): boolean {
  const surface = surfaceNamedBy(path);
  if (surface === "openapi" || surface === "llms") return true;
  return !declared && (surface !== undefined || FRAMEWORK_DOCS.test(plainSpelling(path)));
}

/** The answer, or undefined if it is docs under a name that gave no sign of that. */
export async function unlessDocs(
  answer: Response,
  declared: boolean,
  on: ReadonlySet<Surface>,
): Promise<Response | undefined> {
  const type = answer.headers.get("content-type") ?? "";
  if (!answer.ok || answer.body === null) return answer;
  if (!declared && /html|markdown/i.test(type)) return answer.body.cancel().then(() => undefined);
  const couldBeSpec =
    /json|ya?ml|openapi|text\/plain|octet-stream|^$/i.test(type) &&
    !/nd-?json|jsonl|json-seq|stream\+/i.test(type);
  if (on.has("openapi") || !couldBeSpec || Number(answer.headers.get("content-length")) > LARGEST_INSPECTED)
    return answer;

  // An operation that streams must not be held back, so of a known one's answer only the opening is read.
  const streaming = declared && !answer.headers.has("content-length");
  const reader = answer.body.getReader();
  const chunks: Uint8Array[] = [];
  let size = 0;
  let done = false;
  while (!done && size <= LARGEST_INSPECTED && !(streaming && size > 0)) {
    const next = await reader.read();
    done = next.done;
    if (next.value) chunks.push(next.value);
    size += next.value?.length ?? 0;
  }
  const opening = Buffer.concat(chunks);
  if (looksLikeOpenApi(opening.toString())) return reader.cancel().then(() => undefined);
  const rest = new ReadableStream({
    start: (controller) => controller.enqueue(opening),
    async pull(controller) {
      const next = await reader.read();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
    cancel: (reason) => reader.cancel(reason),
  });
  return new Response(done ? opening : rest, answer);
}
