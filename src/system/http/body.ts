export const MIB = 1024 * 1024;

/** The whole body of a request or response, or undefined as soon as it proves longer than `limit` bytes. */
export async function readBody(message: Request | Response, limit: number): Promise<Uint8Array | undefined> {
  const declared = message.headers.get("content-length");
  if (Number(declared) > limit) return undefined;
  // A server holds a request to its declared length. A response can grow past it when decompressed.
  if (declared !== null && message instanceof Request) return message.bytes();

  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of message.body ?? []) {
    size += chunk.length;
    if (size > limit) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
