/** Without a byte order mark, a text is UTF-8. */
function decoderFor([first, second]: Uint8Array): TextDecoder {
  if (first === 0xff && second === 0xfe) return new TextDecoder("utf-16le");
  return new TextDecoder(first === 0xfe && second === 0xff ? "utf-16be" : "utf-8");
}

/** Bytes as text, by their byte order mark if they have one. */
export function decodeText(bytes: Uint8Array = new Uint8Array()): string {
  return decoderFor(bytes).decode(bytes);
}

/** The same for the chunks of one stream, in which a character may be cut in two. */
export function chunkDecoder(): (chunk: Uint8Array) => string {
  let decoder: TextDecoder | undefined;
  return (chunk) => {
    if (chunk.length === 0) return "";
    decoder ??= decoderFor(chunk);
    return decoder.decode(chunk, { stream: true });
  };
}
