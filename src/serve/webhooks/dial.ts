import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import { codeOf } from "../../system/error.ts";
import { isLoopbackHost, plainHost } from "../../system/http/hosts.ts";
import { addressRefusal, type Boundary, type UrlRefusal, urlRefusal } from "./boundary.ts";

export type Resolve = (host: string) => Promise<string[]>;

export interface Dialled {
  method: "GET" | "POST";
  headers: Record<string, string>;
  body?: string;
  signal: AbortSignal;
}

const systemResolve: Resolve = async (host) =>
  isLoopbackHost(host)
    ? ["127.0.0.1", "::1"]
    : (await lookup(host, { all: true })).map(({ address }) => address);

/**
 * One request to a URL that someone else chose. The name is resolved once and the checked address is the one dialled,
 * so DNS cannot change its answer in between. A redirect is an answer like any other, and is not followed.
 */
export async function dial(
  target: string,
  boundary: Boundary,
  request: Dialled,
  resolve: Resolve = systemResolve,
): Promise<Response | { refused: UrlRefusal }> {
  const onItsFace = urlRefusal(target, boundary);
  if (onItsFace) return { refused: onItsFace };
  const url = new URL(target);
  const host = plainHost(url.hostname);
  const addresses = isIP(host) ? [host] : await resolve(host);
  const refused = addresses.map((address) => addressRefusal(url, address, boundary)).find(Boolean);
  if (refused) return { refused };

  for (const [index, address] of addresses.entries()) {
    const dialled = new URL(url);
    dialled.hostname = isIP(address) === 6 ? `[${address}]` : address;
    // A URL keeps its old host when given one that it cannot spell, such as an address with a zone.
    if (!isIP(plainHost(dialled.hostname))) continue;
    try {
      return await (boundary.send ?? fetch)(dialled, {
        ...request,
        headers: { host: url.host, ...request.headers },
        tls: url.protocol === "https:" && !isIP(host) ? { serverName: host } : undefined,
        proxy: false,
        redirect: "manual",
      });
    } catch (error) {
      // An app on "localhost" may listen on either loopback address.
      if (index === addresses.length - 1 || request.signal.aborted || codeOf(error) === "ECONNRESET")
        throw error;
    }
  }
  throw new Error("the host name has no usable address");
}
