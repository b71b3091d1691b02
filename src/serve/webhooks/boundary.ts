import ipaddr from "ipaddr.js";
import { isLoopbackHost, type Place, placeOf, plainHost } from "../../system/http/hosts.ts";
import type { Send } from "../../system/process/network/streams.ts";

/** Where a sandbox may post. Whoever can reach it chooses the URL, so it must not open the way to private networks. */
export interface Boundary {
  /** Whether others than this machine can reach the sandbox. */
  exposed: boolean;
  /** Hosts that the operator allows by name, at any address and over plain http. */
  allowedHosts: readonly string[];
  /** Where the receivers are confined, the way in to them. */
  send?: Send;
}

const REFUSALS = {
  not_http: "it is not an http or https URL",
  has_login: "it holds a user name or password",
  private: "its host is a private, link-local or reserved address",
  loopback: "this sandbox can be reached by others, so it does not deliver to loopback",
  needs_https: "a host other than loopback needs https",
};

export type UrlRefusal = keyof typeof REFUSALS;

export function refusalText(code: UrlRefusal): string {
  return REFUSALS[code];
}

/** Why a URL is refused on its face. A name that passes is judged again by its addresses, at each connection. */
export function urlRefusal(text: string, boundary: Boundary): UrlRefusal | undefined {
  const url = URL.parse(text);
  if (!url || !/^https?:$/.test(url.protocol)) return "not_http";
  if (url.username || url.password) return "has_login";
  const host = plainHost(url.hostname);
  if (isLoopbackHost(host)) return refusal(url, "loopback", boundary);
  return refusal(url, ipaddr.isValid(host) ? placeOf(host) : "public", boundary);
}

/** Why a connection to this address of the URL's host is refused. */
export function addressRefusal(url: URL, address: string, boundary: Boundary): UrlRefusal | undefined {
  return refusal(url, placeOf(address), boundary);
}

function refusal(url: URL, place: Place, { exposed, allowedHosts }: Boundary): UrlRefusal | undefined {
  if (allowedHosts.map(plainHost).includes(plainHost(url.hostname))) return undefined;
  if (place === "private") return "private";
  if (place === "loopback") return exposed ? "loopback" : undefined;
  return url.protocol === "https:" ? undefined : "needs_https";
}
