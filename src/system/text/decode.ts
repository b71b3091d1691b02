import { getBOMEncoding, legacyHookDecode } from "@exodus/bytes/encoding-lite.js";

/** Bytes as text, by their byte order mark if they have one. */
export function decodeText(bytes: Uint8Array = new Uint8Array()): string {
  return legacyHookDecode(bytes, "utf-8");
}

/** The same for the chunks of one stream, in which a character may be cut in two. */
export function chunkDecoder(): (chunk: Uint8Array) => string {
  let decoder: TextDecoder | undefined;
  return (chunk) => {
    if (chunk.length === 0) return "";
    decoder ??= new TextDecoder(getBOMEncoding(chunk) ?? "utf-8");
    return decoder.decode(chunk, { stream: true });
  };
}
