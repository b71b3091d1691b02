import { brotliDecompressSync, constants, inflateRawSync, unzipSync, zstdDecompressSync } from "node:zlib";
import type { Surface } from "../../../record/formats/mode.ts";
import { MIB } from "../../../system/http/body.ts";
import { looksLikeOpenApi } from "../../docs/paths.ts";
import { readsAsDocs } from "../path-reading.ts";
import { type OpenedBody, openBody, streamOf } from "./answer-body.ts";
import type { PathOwner } from "./ownership.ts";

const LARGEST_INSPECTED = 64 * MIB;
const TEXTUAL = /json|ya?ml|openapi|javascript|html|markdown|text\/plain|octet-stream|gzip|^$/i;
/** A compressed answer shows nothing in its first few bytes. */
const COMPRESSED_OPENING = 4096;
/** Answers of these types have no end to wait for. */
export const STREAMING = /event-stream|nd-?json|jsonl|json-seq|stream\+/i;
const DOCS_VIEWER = /swagger-ui|redoc|rapi-?doc|@scalar\/|stoplight/i;

export interface Inspection extends OpenedBody {
  /** Its text, or the opening of it, uncompressed. Empty where it was not looked at. */
  text: string;
  /** The surface that it amounts to, if it is docs. */
  docs?: Surface;
}

/**
 * Many API servers publish their own OpenAPI file or docs, under any name. Those would get round a surface
 * that is off, and go uncounted where it is on, so the answer to a GET is looked at before it is passed on.
 */
export async function inspect(answer: Response, owner: PathOwner, path: string): Promise<Inspection> {
  const type = answer.headers.get("content-type") ?? "";
  const length = answer.headers.get("content-length");
  const readable = TEXTUAL.test(type) && !STREAMING.test(type) && Number(length) <= LARGEST_INSPECTED;
  if (!answer.ok || !readable) return { ...(await openBody(answer.body, 0)), text: "" };

  // An operation that streams must not be held back, so of a known one's answer only the opening is read.
  const encoding = answer.headers.get("content-encoding");
  const least = encoding ? COMPRESSED_OPENING : 1;
  const opened = await openBody(
    answer.body,
    owner === "declared" && length === null ? least : LARGEST_INSPECTED,
  );
  const text = uncompressed(opened.opening, encoding).toString();
  const suspect = owner === "unclear" || readsAsDocs(path);
  const isPage = /html/i.test(type) && /<(!doctype|html|body|h1|script)\b/i.test(text);
  const surfaces: [Surface, boolean][] = [
    ["html", isPage && (suspect || DOCS_VIEWER.test(text))],
    ["openapi", looksLikeOpenApi(text)],
    ["markdown", /markdown/i.test(type) && owner === "unclear"],
  ];
  const docs = surfaces.find(([, found]) => found)?.[0];
  if (docs !== "openapi" || !opened.rest) return { ...opened, text, docs };
  const whole = await openBody(streamOf({ ...opened, rest: opened.rest }), LARGEST_INSPECTED);
  return { ...whole, text: uncompressed(whole.opening, encoding).toString(), docs };
}

/** A server may compress though it was asked not to, or serve a `.gz` file. These options let the bytes be cut short. */
export function uncompressed(
  bytes: Buffer,
  encoding: string | null,
  maxOutputLength = LARGEST_INSPECTED,
): Buffer {
  const zlib = { maxOutputLength, finishFlush: constants.Z_SYNC_FLUSH };
  const undo = (packed: Buffer, name: string): Buffer => {
    if (name === "br")
      return brotliDecompressSync(packed, { maxOutputLength, finishFlush: constants.BROTLI_OPERATION_FLUSH });
    if (name === "zstd")
      return zstdDecompressSync(packed, { maxOutputLength, finishFlush: constants.ZSTD_e_flush });
    // Servers send `deflate` both with zlib's header and without.
    if (name === "deflate" && (packed.readUInt16BE() % 31 !== 0 || packed.readUInt8() % 16 !== 8))
      return inflateRawSync(packed, zlib);
    return name === "deflate" || (packed[0] === 0x1f && packed[1] === 0x8b)
      ? unzipSync(packed, zlib)
      : packed;
  };
  try {
    return (encoding ?? "")
      .toLowerCase()
      .split(/\s*,\s*/)
      .reduceRight(undo, bytes);
  } catch {
    return bytes;
  }
}
