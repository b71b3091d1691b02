/** Headers that describe one connection, and not the message. */
const HOP_BY_HOP = [
  "connection",
  "expect",
  "keep-alive",
  "proxy-authenticate",
  "proxy-authorization",
  "te",
  "trailer",
  "transfer-encoding",
  "upgrade",
];

/** The headers that go with a message when it is passed on, less any that are named. */
export function passedHeaders(headers: Headers, leftOut: readonly string[] = []): Headers {
  const kept = new Headers(headers);
  for (const name of [...HOP_BY_HOP, ...leftOut]) kept.delete(name);
  return kept;
}
