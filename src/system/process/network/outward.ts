import { once } from "node:events";
import { request as plainRequest } from "node:http";
import { request as secureRequest } from "node:https";
import type { Socket } from "node:net";
import { getProxyForUrl } from "proxy-from-env";
import { isLoopbackHost, plainHost } from "../../http/hosts.ts";
import { EVERY_ADDRESS } from "../../http/listen.ts";
import { detail } from "../../log.ts";
import { type Address, addressesOf, coversHost } from "./addresses.ts";
import { type Connect, connectTo } from "./streams.ts";

const MOST_REFUSED = 20;

/** The way out of one enclosure: what is open, and what was asked for in vain. */
export interface Outward {
  /** Gives the addresses that were not open before. */
  admit(urls: readonly string[]): Address[];
  /** The ports that are open on a host. A host that has none is remembered as refused. */
  portsOf(host: string): number[];
  isOpen(host: string, port: number): boolean;
  refusedHosts(): string[];
}

export function newOutward(): Outward {
  const open = new Map<string, Address>();
  const refused = new Set<string>();
  const on = (host: string): number[] =>
    [...open.values()].filter((address) => coversHost(address, host)).map(({ port }) => port);
  return {
    admit: (urls) =>
      urls.flatMap(addressesOf).filter((address) => {
        const key = `${address.host} ${address.port}`;
        return !open.has(key) && open.set(key, address);
      }),
    portsOf(host) {
      const ports = [...new Set(on(host))];
      detail(() => `${host} is ${ports.length > 0 ? "open" : "closed"} to the trial.`);
      const isHostName = /^[a-z\d-]+(\.[a-z\d-]+)+$/.test(host);
      if (ports.length === 0 && isHostName && refused.size < MOST_REFUSED) refused.add(host);
      return ports;
    },
    isOpen: (host, port) => on(host).includes(port),
    refusedHosts: () => [...refused],
  };
}

/** Connects from this machine, through the user's own proxy where their variables name one for that host. */
export async function connectOut(host: string, port: number): Promise<Socket> {
  const target = `${host.includes(":") ? `[${host}]` : host}:${port}`;
  const named = isLoopbackHost(host) ? "" : getProxyForUrl(`${port === 80 ? "http" : "https"}://${target}`);
  const proxy = URL.parse(named);
  if (!proxy) return connectTo({ host, port });

  const login = Buffer.from(decodeURIComponent(`${proxy.username}:${proxy.password}`)).toString("base64");
  const tunnel = (proxy.protocol === "https:" ? secureRequest : plainRequest)({
    host: plainHost(proxy.hostname),
    port: proxy.port || undefined,
    method: "CONNECT",
    path: target,
    agent: false,
    headers: { host: target, ...(proxy.username && { "proxy-authorization": `Basic ${login}` }) },
  }).end();
  const [answer, socket, early] = (await once(tunnel, "connect")) as [{ statusCode: number }, Socket, Buffer];
  socket.on("error", () => socket.destroy());
  if (answer.statusCode !== 200) {
    socket.destroy();
    throw new Error(`the proxy answered ${answer.statusCode}`);
  }
  if (early.length > 0) socket.unshift(early);
  return socket;
}

/** The user's proxy would lead anywhere, and its password is no business of a confined program's. */
export function withoutOwnProxies(env: Record<string, string>): Record<string, string> {
  return Object.fromEntries(
    Object.entries(env).filter(
      ([name, value]) => !/(?<!no)_proxy$/i.test(name) || value !== process.env[name],
    ),
  );
}

/** Lets a browser, or pdesk itself, connect as a confined program would. `inward` is the way to its loopback. */
export function connectorOf(outward: Outward, inward: Connect, alsoOpen: readonly string[]): Connect {
  const more = newOutward();
  more.admit(alsoOpen);
  return async (named, port) => {
    const host = EVERY_ADDRESS.get(plainHost(named)) ?? plainHost(named);
    if (isLoopbackHost(host)) return inward(host.endsWith(".localhost") ? "localhost" : host, port);
    if (outward.isOpen(host, port) || more.isOpen(host, port)) return connectOut(host, port);
    throw new Error(`${host} is closed to the trial`);
  };
}
