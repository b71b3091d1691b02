import { lookup } from "node:dns/promises";
import { isIP } from "node:net";
import { codeOf, reasonOf } from "../formats/error.ts";
import { addressRefusal, type Boundary, isLoopbackHost, plainHost, urlRefusal } from "./boundary.ts";
import { SIGNATURE_HEADER, signBody } from "./envelope.ts";

const TIMEOUT_MS = 10_000;

export type Attempt =
  | { kind: "answered"; status: number }
  | { kind: "unreachable"; reason: string }
  | { kind: "refused"; reason: string };

export interface Delivery {
  url: string;
  secret: string;
  body: string;
  boundary: Boundary;
  signal: AbortSignal;
}

export type Resolve = (host: string) => Promise<string[]>;

const systemResolve: Resolve = async (host) =>
  isLoopbackHost(host)
    ? ["127.0.0.1", "::1"]
    : (await lookup(host, { all: true })).map(({ address }) => address);

/**
 * Posts one signed delivery. The name is resolved once and the checked address is the one dialled,
 * so DNS cannot change its answer in between. A redirect is an answer like any other, and is not followed.
 */
export async function deliver(
  { url: target, secret, body, boundary, signal }: Delivery,
  resolve: Resolve = systemResolve,
): Promise<Attempt> {
  const onItsFace = urlRefusal(target, boundary);
  if (onItsFace) return { kind: "refused", reason: onItsFace };
  const url = new URL(target);
  const host = plainHost(url.hostname);
  const deadline = AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]);
  try {
    const addresses = isIP(host) ? [host] : await resolve(host);
    const reason = addresses.map((address) => addressRefusal(url, address, boundary)).find(Boolean);
    if (reason) return { kind: "refused", reason };

    for (const [index, address] of addresses.entries()) {
      const dialled = new URL(url);
      dialled.hostname = isIP(address) === 6 ? `[${address}]` : address;
      // A URL keeps its old host when given one that it cannot spell, such as an address with a zone.
      if (!isIP(plainHost(dialled.hostname))) continue;
      try {
        const response = await fetch(dialled, {
          method: "POST",
          headers: {
            host: url.host,
            "content-type": "application/json",
            [SIGNATURE_HEADER]: signBody(secret, body),
          },
          body,
          tls: url.protocol === "https:" && !isIP(host) ? { serverName: host } : undefined,
          proxy: false,
          redirect: "manual",
          signal: deadline,
        });
        await response.body?.cancel();
        return { kind: "answered", status: response.status };
      } catch (error) {
        // An app on "localhost" may listen on either loopback address.
        if (index === addresses.length - 1 || deadline.aborted || codeOf(error) === "ECONNRESET") throw error;
      }
    }
    return { kind: "unreachable", reason: "the host name has no usable address" };
  } catch (error) {
    // Other messages from fetch quote the URL, whose path may hold a token.
    return { kind: "unreachable", reason: reasonOf(error).replace(/https?:\/\/\S+/g, "the receiver") };
  }
}
