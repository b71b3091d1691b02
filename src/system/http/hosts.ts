import ipaddr from "ipaddr.js";

export type Place = "loopback" | "public" | "private";

const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");

/** An address that wraps another (NAT64, 6to4, Teredo) counts as private, and so does anything reserved. */
export function placeOf(address: string): Place {
  if (!ipaddr.isValid(address)) return "private";
  const parsed = ipaddr.process(address);
  if (parsed.range() === "loopback") return "loopback";
  return parsed.range() === "unicast" && (parsed.kind() === "ipv4" || parsed.match(GLOBAL_IPV6))
    ? "public"
    : "private";
}

/** A host as URLs spell it, so that `0x7f.1` is `127.0.0.1`, without brackets or a final dot. */
export function plainHost(host: string): string {
  const bracketed = ipaddr.IPv6.isValid(host) ? `[${host}]` : host;
  return (URL.parse(`http://${bracketed}`)?.hostname ?? host).replace(/^\[|\]$|\.$/g, "");
}

export function isLoopbackHost(host: string): boolean {
  const plain = plainHost(host);
  return /(^|\.)localhost$/.test(plain) || placeOf(plain) === "loopback";
}
