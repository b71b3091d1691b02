import { once } from "node:events";
import { request as plainRequest } from "node:http";
import { request as secureRequest } from "node:https";
import type { Socket } from "node:net";
import { getProxyForUrl } from "proxy-from-env";
import { isLoopbackHost, plainHost } from "../../http/hosts.ts";
import { bracketed, EVERY_ADDRESS } from "../../http/listen.ts";
import { detail } from "../../log.ts";
import { type Address, addressesOf, coversHost } from "./addresses.ts";
import { type Connect, connectTo } from "./streams.ts";

const MOST_REFUSED = 20;

/** An address whose callers reach a server of pdesk's, and never the host itself. */
export interface Diversion extends Address {
  connect(): Promise<Socket>;
}

/** The way out of one enclosure: what is open, what leads elsewhere, and what was asked for in vain. */
export interface Outward {
  admit(urls: readonly string[]): Address[];
  /** It goes before what the user allowed, but not before what is admitted, such as a registry or the model's API. */
  divert(diversion: Diversion): void;
  /** The ports that answer on a host. A host that has none is remembered as refused. */
  portsOf(host: string): number[];
  /** Whether the host itself can be reached there. */
  isOpen(host: string, port: number): boolean;
  /** Rejects where it is neither open nor diverted. */
  connect: Connect;
  refusedHosts(): string[];
}

/** `allow` are the addresses that the user opened. */
export function newOutward(allow: readonly string[]): Outward {
  const allowed = allow.flatMap(addressesOf);
  const admitted: Address[] = [];
  const diversions: Diversion[] = [];
  const refused = new Set<string>();
  const isAt = (host: string, port: number) => (address: Address) =>
    address.port === port && coversHost(address, host);
  const diversionOf = (host: string, port: number): Diversion | undefined =>
    admitted.some(isAt(host, port)) ? undefined : diversions.find(isAt(host, port));
  const isOpen = (host: string, port: number): boolean =>
    !diversionOf(host, port) && [...admitted, ...allowed].some(isAt(host, port));
  return {
    admit(urls) {
      const addresses = urls.flatMap(addressesOf);
      admitted.push(...addresses);
      return addresses;
    },
    divert: (diversion) => void diversions.push(diversion),
    portsOf(host) {
      const known = [...admitted, ...diversions, ...allowed].filter((address) => coversHost(address, host));
      const ports = [...new Set(known.map(({ port }) => port))];
      detail(() => `${host} is ${ports.length > 0 ? "open" : "closed"} to the trial.`);
      const isHostName = /^[a-z\d-]+(\.[a-z\d-]+)+$/.test(host);
      if (ports.length === 0 && isHostName && refused.size < MOST_REFUSED) refused.add(host);
      return ports;
    },
    isOpen,
    async connect(host, port) {
      const diversion = diversionOf(host, port);
      if (diversion) return diversion.connect();
      if (isOpen(host, port)) return connectOut(host, port);
      throw new Error(`${host} is closed to the trial`);
    },
    refusedHosts: () => [...refused],
  };
}

/** Connects from this machine, through the user's own proxy where their variables name one for that host. */
async function connectOut(host: string, port: number): Promise<Socket> {
  const target = `${bracketed(host)}:${port}`;
  const named = isLoopbackHost(host) ? "" : getProxyForUrl(`${port === 80 ? "http" : "https"}://${target}`);
  const proxy = URL.parse(named);
  if (!proxy) return connectTo({ host: host.endsWith(".localhost") ? "localhost" : host, port });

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
  const more = newOutward(alsoOpen);
  return async (named, port) => {
    const host = EVERY_ADDRESS.get(plainHost(named)) ?? plainHost(named);
    if (isLoopbackHost(host)) return inward(host.endsWith(".localhost") ? "localhost" : host, port);
    return (more.isOpen(host, port) ? more : outward).connect(host, port);
  };
}
