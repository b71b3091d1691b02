import { once } from "node:events";
import { createServer, type IncomingMessage, type Server, type ServerResponse } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { AddressInfo } from "node:net";
import { trustedIdentity } from "../../system/http/certificate-authority.ts";
import { isLoopbackHost } from "../../system/http/hosts.ts";
import { passOn } from "../../system/http/pass-on.ts";
import type { Enclosure } from "../../system/process/confinement.ts";
import { type Address, addressesOf, coversHost } from "../../system/process/network/addresses.ts";
import { connectTo } from "../../system/process/network/streams.ts";
import type { HostRule } from "../docs/hosts.ts";
import { isWithin, prefixOf } from "../docs/paths.ts";
import { withAddresses } from "./proxy/addresses.ts";

/** An address that is taken to the sandbox takes its port from the app, and these are the ones that apps choose. */
const APP_PORTS = [3000, 4000, 5000, 5173, 8000, 8080];
const SERVER_OPTIONS = { requestTimeout: 0, keepAliveTimeout: 255_000 };

/** The production hosts that lead to the sandbox within one enclosure. */
export interface ProductionHosts extends AsyncDisposable {
  /** Whether a program that asks for this URL is answered by pdesk. */
  covers(url: string): boolean;
  /** The hosts that programs began https with and never sent a request to, as one does that refuses the certificate. */
  distrusted(): string[];
}

interface Route extends Address {
  isSecure: boolean;
  /** The production path, and the sandbox's that stands for it. Neither ends with a slash. */
  prefix: string;
  to: string;
}

/**
 * Has an enclosure take each rule's host to the sandbox on `port`, over http and https, so that an SDK with its host
 * built in is seen. The certificate comes from an authority that is made for this enclosure, and trusted only in it.
 */
export async function divertToSandbox(
  enclosure: Enclosure,
  rules: readonly HostRule[],
  port: number,
): Promise<ProductionHosts> {
  await using stack = new AsyncDisposableStack();
  const routes = enclosure.divert
    ? rules.flatMap(routesOf).sort((a, b) => b.prefix.length - a.prefix.length)
    : [];
  const [greeted, asked] = [new Set<string>(), new Set<string>()];

  for (const isSecure of [false, true]) {
    const own = routes.filter((route) => route.isSecure === isSecure);
    if (own.length === 0) continue;
    const server = isSecure ? await secureServer(enclosure, own) : createServer(SERVER_OPTIONS);
    server.on("request", (incoming: IncomingMessage, outgoing: ServerResponse) => {
      const origin = URL.parse(`${isSecure ? "https" : "http"}://${incoming.headers.host}`)?.origin ?? "";
      const matching = routesAt(own, origin);
      if (isSecure) for (const { host } of matching) asked.add(host);
      answer(incoming, outgoing, { origin, routes: matching, port });
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    stack.defer(() => server.close().closeAllConnections());
    const door = { host: "127.0.0.1", port: (server.address() as AddressInfo).port };
    for (const route of own) {
      const connect = (): ReturnType<typeof connectTo> => {
        if (isSecure) greeted.add(route.host);
        return connectTo(door);
      };
      await enclosure.divert?.({ host: route.host, port: route.port, connect });
    }
  }

  const owned = stack.move();
  return {
    covers: (url) =>
      routesAt(routes, url).length > 0 &&
      !addressesOf(url).some(({ host, port }) => enclosure.isOpen(host, port)),
    distrusted: () => [...greeted.difference(asked)],
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
  };
}

/** A host with no port of its own answers both http and https. */
function routesOf({ url, to }: HostRule): Route[] {
  const { protocol, hostname, port } = new URL(url);
  const isLocal = isLoopbackHost(hostname);
  const schemes = port === "" && !isLocal ? ["http:", "https:"] : [protocol];
  return schemes.flatMap((scheme) =>
    addressesOf(port === "" ? `${scheme}//${hostname}` : url)
      .filter((address) => !APP_PORTS.includes(address.port))
      .map((address) => ({
        host: isLocal ? "localhost" : address.host,
        port: address.port,
        isSecure: scheme === "https:",
        prefix: prefixOf(url),
        to,
      })),
  );
}

function routesAt(routes: readonly Route[], url: string): Route[] {
  const [address] = addressesOf(url);
  const host = address?.host.endsWith(".localhost") ? "localhost" : address?.host;
  return routes.filter((route) => route.port === address?.port && coversHost(route, host ?? ""));
}

async function secureServer(enclosure: Enclosure, routes: readonly Route[]): Promise<Server> {
  const hosts = routes.map(({ host }) => host);
  return createSecureServer({ ...SERVER_OPTIONS, ...(await trustedIdentity(enclosure.trusted, hosts)) });
}

interface Asked {
  /** As the caller wrote it. */
  origin: string;
  /** Those of that origin, the longest prefix first. */
  routes: readonly Route[];
  /** The sandbox's. */
  port: number;
}

/** The sandbox sees the request as if it had been sent to it, so it is logged and held to the arm like any other. */
function answer(incoming: IncomingMessage, outgoing: ServerResponse, { origin, routes, port }: Asked): void {
  const { method, url: target = "/" } = incoming;
  const [path = ""] = target.split("?", 1);
  const route = routes.find(({ prefix }) => isWithin(path, prefix));
  if (!route) return void outgoing.writeHead(403).end("This address is closed to the trial.\n");
  const sandbox = `127.0.0.1:${port}`;
  // A client drops its credentials when it follows a link to another origin.
  const inProduction = (address: string): string => {
    const rest = address.replace(`http://${sandbox}`, "");
    const back =
      rest.startsWith("/") && routes.find(({ to }) => isWithin(rest.split(/[?#]/, 1)[0] ?? "", to));
    if (!back) return address;
    return (rest === address ? "" : origin) + moved(rest, back.to, back.prefix);
  };
  const headersOf = ({ rawHeaders }: IncomingMessage): string[] =>
    rawHeaders.map((value, at) =>
      at % 2 === 1 ? withAddresses(rawHeaders[at - 1]?.toLowerCase() ?? "", value, inProduction) : value,
    );
  const headers = { ...incoming.headers, host: sandbox };
  incoming.pipe(
    passOn({ port, method, path: moved(target, route.prefix, route.to), headers }, outgoing, headersOf),
  );
}

function moved(target: string, from: string, to: string): string {
  const path = to + target.slice(from.length);
  return path.startsWith("/") ? path : `/${path}`;
}
