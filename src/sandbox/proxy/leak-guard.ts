import { looksLikeOpenApi } from "../../docs/paths.ts";
import type { Surface } from "../../formats/mode.ts";
import { MIB } from "../../http/body.ts";
import { readsAsDocs } from "../path-reading.ts";
import type { Owner } from "./ownership.ts";

const LARGEST_INSPECTED = 64 * MIB;
const TEXTUAL = /json|ya?ml|openapi|javascript|html|markdown|text\/plain|octet-stream|^$/i;
const STREAMING = /nd-?json|jsonl|json-seq|stream\+/i;
const DOCS_VIEWER = /swagger-ui|redoc|rapi-?doc|@scalar\/|stoplight/i;

export interface Inspection {
  /** The same answer, still unread. */
  response: Response;
  /** Its text, or the opening of it. Empty where it was not looked at. */
  text: string;
  /** The surface that it amounts to, if it is docs. */
  docs?: Surface;
}

/**
 * Many API servers publish their own OpenAPI file or docs, under any name. Those would get round a surface
 * that is off, and go uncounted where it is on, so the answer to a GET is looked at before it is passed on.
 */
export async function inspect(answer: Response, owner: Owner, path: string): Promise<Inspection> {
  const type = answer.headers.get("content-type") ?? "";
  const length = answer.headers.get("content-length");
  const readable = TEXTUAL.test(type) && !STREAMING.test(type) && Number(length) <= LARGEST_INSPECTED;
  if (!answer.ok || answer.body === null || !readable) return { response: answer, text: "" };

  // An operation that streams must not be held back, so of a known one's answer only the opening is read.
  const { opening, body } = await peek(
    answer.body,
    owner === "declared" && length === null ? 0 : LARGEST_INSPECTED,
  );
  const text = opening.toString();
  const suspect = owner === "unclear" || readsAsDocs(path);
  const isPage = /html/i.test(type) && /<(!doctype|html|body|h1|script)\b/i.test(text);
  const surfaces: [Surface, boolean][] = [
    ["html", isPage && (suspect || DOCS_VIEWER.test(text))],
    ["openapi", looksLikeOpenApi(text)],
    ["markdown", /markdown/i.test(type) && owner === "unclear"],
  ];
  return { response: new Response(body, answer), text, docs: surfaces.find(([, found]) => found)?.[0] };
}

/** Reads until the stream ends or `enough` bytes are passed, and gives a body that still starts at the beginning. */
async function peek(
  stream: ReadableStream<Uint8Array>,
  enough: number,
): Promise<{ opening: Buffer; body: Buffer | ReadableStream }> {
  const reader = stream.getReader();
  const chunks: Uint8Array[] = [];
  for (let size = 0; size <= enough; ) {
    const { done, value } = await reader.read();
    if (done) {
      const whole = Buffer.concat(chunks);
      return { opening: whole, body: whole };
    }
    chunks.push(value);
    size += value.length;
  }
  const opening = Buffer.concat(chunks);
  const body = new ReadableStream({
    start: (controller) => controller.enqueue(opening),
    async pull(controller) {
      const next = await reader.read();
      if (next.done) controller.close();
      else controller.enqueue(next.value);
    },
    cancel: (reason) => reader.cancel(reason),
  });
  return { opening, body };
}
