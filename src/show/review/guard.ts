import { timingSafeEqual } from "node:crypto";

/**
 * The route below the page's secret path, or undefined for a request that is not the reviewer's own. An agent that
 * scans ports lacks the secret. Another web page has another Origin, or, by rebinding its name, another Host.
 */
export function reviewersRoute(request: Request, origin: string, secret: string): string | undefined {
  const { headers, method } = request;
  const [, given = "", ...route] = (URL.parse(request.url)?.pathname ?? "").split("/");
  const digest = (text: string): Uint8Array => Bun.SHA256.hash(text) as Uint8Array;
  if (!timingSafeEqual(digest(given), digest(secret))) return undefined;
  // A forwarded port, as with `ssh -L`, keeps a loopback name and changes the number.
  const own = URL.parse(`http://${headers.get("host")}`);
  if (!own || ![new URL(origin).hostname, "localhost"].includes(own.hostname)) return undefined;
  const posted = headers.get("origin") === own.origin && headers.get("content-type") === "application/json";
  return method === "GET" || (method === "POST" && posted) ? `${method} /${route.join("/")}` : undefined;
}
