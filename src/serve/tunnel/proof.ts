/** A path and a body that only our own server knows, to show that a public URL really leads to it. */
export interface Proof {
  path: string;
  body: string;
  /** The reply to the check, or undefined for any other request. Call it ahead of routing and logging. */
  answer(request: Request): Response | undefined;
}

export function createProof(): Proof {
  const path = `/__pdesk/tunnel-check/${crypto.randomUUID()}`;
  // Not the path's nonce, which a page that echoes its URL would also give back.
  const body = crypto.randomUUID();
  const headers = { "cache-control": "no-store" };
  return {
    path,
    body,
    answer: ({ url }) => (url.endsWith(path) ? new Response(body, { headers }) : undefined),
  };
}
