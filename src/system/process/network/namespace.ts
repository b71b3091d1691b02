import { closeSync, openSync, writeFileSync } from "node:fs";
import { isIP, type Socket } from "node:net";
import { hostname } from "node:os";
import { join } from "node:path";
import { environmentError } from "../../error.ts";
import { isLoopbackHost, plainHost } from "../../http/hosts.ts";
import type { Enclosure } from "../confinement.ts";
import { followOutput } from "../output.ts";
import { scratchFolder } from "../scratch-folder.ts";
import { socketsInNetworkOf } from "../sockets.ts";
import { type Address, addressesOf } from "./addresses.ts";
import { answerCallers, type Callers } from "./callers.ts";
import { NAME_SERVER, type News, type Order } from "./holder.ts";
import { connectorOf, newOutward } from "./outward.ts";
import { requireServerName } from "./server-name.ts";
import { type Connect, connectTo, forward } from "./streams.ts";

const HOLDER = Bun.isStandaloneExecutable
  ? [process.execPath]
  : [process.execPath, join(import.meta.dir, "holder.ts")];
/** Hosts that are admitted by a wildcard each take an address and a listener. */
const MOST_NAMES = 250;

/** A Linux network namespace, joined to this machine's only at the addresses that are admitted. */
export interface Namespace extends Omit<Enclosure, "confine" | "trusted"> {
  /** What `nsenter` takes for it, and for the user namespace that owns it. */
  files: { net: string; user: string };
  /** The files that stand in for /etc/hosts and /etc/resolv.conf within. */
  resolver: { hosts: string; conf: string };
}

interface Holder extends AsyncDisposable {
  pid: number;
  ask(kind: "listen" | "connect", host: string, port: number, socket: string): Promise<void>;
  isAlive(): boolean;
}

/**
 * Programs within need no proxy setting. A host that is admitted gets a loopback address of its own, where the holder
 * listens and hands each connection to pdesk, which dials the real host. Any other name does not resolve.
 * `unshare` are the words that start a program in a new network.
 */
export async function openNamespace(
  unshare: readonly string[],
  allow: readonly string[],
): Promise<Namespace> {
  await using stack = new AsyncDisposableStack();
  const folder = stack.use(scratchFolder()).path;
  // An open file keeps its meaning, while a process's number can pass to another.
  const pinned = (path: string): string =>
    `/proc/${process.pid}/fd/${stack.adopt(openSync(path, "r"), closeSync)}`;
  // A Unix socket's path may be only 107 bytes long.
  const short = pinned(folder);
  const listeners = new Set<Disposable>();
  stack.defer(() => {
    for (const listener of listeners) listener[Symbol.dispose]();
  });
  const outward = newOutward(allow);
  const held = new Set<number>();
  const names = new Map<string, Promise<string>>();
  let callers: Callers | undefined;
  let sockets = 0;

  async function route(within: string, port: number, host: string): Promise<void> {
    const socket = `${++sockets}.sock`;
    held.add(port);
    const dial = async (caller: Socket): Promise<Socket> => {
      await requireServerName(caller, host, port);
      // A call to the API may be the one that asks for a callback.
      await callers?.look();
      return outward.connect(host, port);
    };
    listeners.add(await forward({ path: join(short, socket) }, dial));
    // The port may be a program's within by now, or the machine may have no IPv6. The address then stays closed.
    await holder.ask("listen", within, port, socket).catch(() => undefined);
  }
  const routed = new Set<string>();
  const routeOnce = (within: string, port: number, host: string): Promise<void> | undefined =>
    routed.has(`${within} ${port}`) || !routed.add(`${within} ${port}`)
      ? undefined
      : route(within, port, host);

  /** No name server is asked for an IP address or for localhost, so their listeners must be there from the start. */
  async function routeUnnamed(addresses: readonly Address[]): Promise<void> {
    for (const { host, port } of addresses) {
      const within = isIP(host) ? [host] : isLoopbackHost(host) ? ["127.0.0.1", "::1"] : [];
      for (const address of within) await routeOnce(address, port, host);
    }
  }

  async function lookUp(name: string): Promise<string | null> {
    if (isLoopbackHost(name)) return "127.0.0.1";
    const ports = outward.portsOf(name);
    if (ports.length === 0 || (!names.has(name) && names.size >= MOST_NAMES)) return null;
    const known = names.get(name) ?? Promise.resolve(`127.1.0.${names.size + 1}`);
    const ready = known.then(async (address) => {
      await Promise.all(ports.map((port) => routeOnce(address, port, name)));
      return address;
    });
    names.set(name, ready);
    return ready;
  }

  const holder = stack.use(await startHolder(unshare, folder, lookUp));
  const files = { net: pinned(`/proc/${holder.pid}/ns/net`), user: pinned(`/proc/${holder.pid}/ns/user`) };
  const resolver = { hosts: join(folder, "hosts"), conf: join(folder, "resolv.conf") };
  writeFileSync(resolver.hosts, `127.0.0.1 localhost ${hostname()}\n::1 localhost\n`);
  writeFileSync(resolver.conf, `nameserver ${NAME_SERVER}\n`);

  async function socketTo(host: string, port: number): Promise<string> {
    const socket = `${++sockets}.sock`;
    await holder.ask("connect", host, port, socket);
    return join(short, socket);
  }
  const inward: Connect = async (host, port) => connectTo({ path: await socketTo(host, port) });
  const published = new Map<string, Promise<number>>();
  const hostAndPort = (url: URL): [string, number] => [
    plainHost(url.hostname),
    Number(url.port) || (url.protocol === "https:" ? 443 : 80),
  ];

  await routeUnnamed(allow.flatMap(addressesOf));
  const owned = stack.move();
  return {
    files,
    resolver,
    ownNetwork: true,
    admit: (urls) => routeUnnamed(outward.admit(urls)),
    divert(diversion) {
      outward.divert(diversion);
      return routeUnnamed([diversion]);
    },
    isOpen: outward.isOpen,
    async fetch(url, init) {
      if (!isLoopbackHost(url.hostname)) throw new Error("it is outside the trial's network");
      const unix = await socketTo(...hostAndPort(url));
      return fetch(url, { ...init, proxy: undefined, keepalive: false, unix });
    },
    connector: (alsoOpen) => connectorOf(outward, inward, alsoOpen),
    async publish(text) {
      const url = new URL(text);
      const port =
        published.get(url.host) ??
        forward({ host: "127.0.0.1", port: 0 }, () => inward(...hostAndPort(url))).then((listener) => {
          listeners.add(listener);
          return listener.port;
        });
      published.set(url.host, port);
      return text.replace(url.host, `127.0.0.1:${await port}`);
    },
    openToCallers(trialFolders) {
      const servers = () =>
        socketsInNetworkOf(holder.pid).filter(({ port }) => !held.has(port) && port !== 53);
      callers ??= answerCallers({ trialFolders, servers, connect: inward });
      listeners.add(callers);
      return callers.look();
    },
    portsLostToCallers: () => callers?.takenPorts() ?? [],
    portsInUse: () => socketsInNetworkOf(holder.pid).map(({ port }) => port),
    refusedHosts: outward.refusedHosts,
    async [Symbol.asyncDispose]() {
      const wasLost = !holder.isAlive();
      await owned.disposeAsync();
      if (wasLost) {
        const problem =
          "The process that held the trial's network ended early, so nothing within could connect.";
        throw environmentError("network_lost", problem, "Check that this machine has memory to spare.");
      }
    },
  };
}

async function startHolder(
  unshare: readonly string[],
  folder: string,
  lookUp: (name: string) => Promise<string | null>,
): Promise<Holder> {
  const ready = Promise.withResolvers<number>();
  const waiting = new Map<number, PromiseWithResolvers<void>>();
  let [orders, isAlive] = [0, true];
  const send = (order: Order): void => {
    if (isAlive) child.send(order);
  };
  const child = Bun.spawn([...unshare, ...HOLDER], {
    cwd: folder,
    env: { PDESK_HOLDER: "1" },
    stdio: ["ignore", "ignore", "pipe"],
    detached: true,
    ipc(news: News) {
      if (news.kind === "ready") ready.resolve(news.pid);
      else if (news.kind === "lookup")
        lookUp(news.name)
          .catch(() => null)
          .then((address) => send({ kind: "answer", id: news.id, address }));
      else if (news.error)
        waiting.get(news.id)?.reject(Object.assign(new Error(news.error.reason), news.error));
      else waiting.get(news.id)?.resolve();
    },
    onDisconnect() {
      isAlive = false;
      for (const { reject } of waiting.values()) reject(new Error("the trial's network is gone"));
    },
  });
  const { drained, lastLines } = followOutput([child.stderr]);
  const pid = await Promise.race([ready.promise, child.exited.then(() => drained).then(() => undefined)]);
  if (pid === undefined) {
    const reason =
      lastLines().find((line) => /bwrap|error/i.test(line)) ?? lastLines()[0] ?? "it gave no reason";
    throw environmentError(
      "no_network",
      `No network could be made for it (${reason.trim()}).`,
      "Run `pdesk doctor`.",
    );
  }
  return {
    pid,
    isAlive: () => isAlive,
    ask(kind, host, port, socket) {
      if (!isAlive) return Promise.reject(new Error("the trial's network is gone"));
      const [id, answer] = [++orders, Promise.withResolvers<void>()];
      waiting.set(id, answer);
      send({ id, kind, host, port, socket });
      return answer.promise.finally(() => waiting.delete(id));
    },
    async [Symbol.asyncDispose]() {
      isAlive = false;
      child.disconnect();
      await child.exited;
    },
  };
}
