import { dlopen } from "bun:ffi";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { createServer } from "node:net";
import { decode, encode, RECURSION_AVAILABLE, RECURSION_DESIRED } from "dns-packet";
import ipaddr from "ipaddr.js";
import { codeOf, reasonOf } from "../../error.ts";
import { connectTo, forward, splice } from "./streams.ts";

/** What pdesk asks of a holder. `socket` names a Unix socket in the folder that the two share. */
export type Order = { id: number } & (
  | { kind: "listen"; host: string; port: number; socket: string }
  | { kind: "connect"; host: string; port: number; socket: string }
  | { kind: "answer"; address: string | null }
);

export type News =
  | { kind: "ready"; pid: number }
  | { kind: "done"; id: number; error?: { code: string | undefined; reason: string } }
  | { kind: "lookup"; id: number; name: string };

export const NAME_SERVER = "127.0.0.53";
const NO_SUCH_NAME = 3;
const MOST_LOOKUPS_AT_ONCE = 1000;
const SIOCSIFADDR = 0x8916;
const SIOCSIFNETMASK = 0x891c;
const [AF_INET, AF_INET6, SOCK_DGRAM] = [2, 10, 2];

const lookups = new Map<number, (address: string | null) => void>();

/**
 * The life of a holder: a second pdesk process that lives in an enclosure's network, which has only loopback. It is
 * that network's name server and its only way in and out. It decides nothing, and ends when its line to pdesk is cut.
 */
export async function hold(): Promise<void> {
  process.on("disconnect", () => process.exit(0));
  process.on("message", (order: Order) => {
    if (order.kind === "answer") return lookups.get(order.id)?.(order.address);
    const { id, host, port, socket } = order;
    (order.kind === "listen" ? listen : connect)(host, port, socket).then(
      () => tell({ kind: "done", id }),
      (error: unknown) => tell({ kind: "done", id, error: { code: codeOf(error), reason: reasonOf(error) } }),
    );
  });
  await serveNames();
  tell({ kind: "ready", pid: process.pid });
}

async function listen(host: string, port: number, path: string): Promise<void> {
  if (ipaddr.parse(host).range() !== "loopback") addToLoopback(host);
  await forward({ host, port }, () => connectTo({ path }));
}

/** The connection is made first, so that a refusal reaches pdesk as one, and not as a dropped connection. */
async function connect(host: string, port: number, path: string): Promise<void> {
  const server = await connectTo({ host, port });
  const door = createServer({ allowHalfOpen: true }, (caller) => {
    door.close();
    splice(
      caller.on("error", () => caller.destroy()),
      server,
    );
  });
  await once(door.listen({ path }), "listening");
}

async function serveNames(): Promise<void> {
  const server = createSocket("udp4");
  let asked = 0;
  const answer = async (packet: Buffer): Promise<Buffer> => {
    const { id, questions = [] } = decode(packet);
    const { name = "", type } = questions[0] ?? {};
    const { promise, resolve } = Promise.withResolvers<string | null>();
    const number = ++asked;
    lookups.set(number, resolve);
    tell({ kind: "lookup", id: number, name: name.toLowerCase() });
    const data = await promise.finally(() => lookups.delete(number));
    return encode({
      ...{ id, questions, type: "response" },
      flags: RECURSION_DESIRED | RECURSION_AVAILABLE | (data ? 0 : NO_SUCH_NAME),
      answers: data && type === "A" ? [{ name, type, data, ttl: 3600 }] : [],
    });
  };
  server.on("message", (packet, { port, address }) => {
    if (lookups.size >= MOST_LOOKUPS_AT_ONCE) return;
    // A packet that is no query gets no answer.
    answer(packet).then(
      (reply) => server.send(reply, port, address, () => {}),
      () => {},
    );
  });
  await once(server.bind(53, NAME_SERVER), "listening");
  server.on("error", () => {});
}

/** Gives the loopback device one more address, so that a program which dials that address arrives here. */
function addToLoopback(address: string): void {
  const { symbols } = dlopen("libc.so.6", {
    socket: { args: ["i32", "i32", "i32"], returns: "i32" },
    ioctl: { args: ["i32", "u64", "ptr"], returns: "i32" },
    close: { args: ["i32"], returns: "i32" },
  });
  const bytes = ipaddr.parse(address).toByteArray();
  const socket = symbols.socket(bytes.length === 4 ? AF_INET : AF_INET6, SOCK_DGRAM, 0);
  // struct ifreq: a device's label, then a sockaddr_in.
  const labelled = (four: number[]): Buffer => {
    const request = Buffer.alloc(40);
    request.write(`lo:${bytes.map((byte) => byte.toString(16).padStart(2, "0")).join("")}`);
    request.writeUInt16LE(AF_INET, 16);
    request.set(four, 20);
    return request;
  };
  if (bytes.length === 4) {
    symbols.ioctl(socket, SIOCSIFADDR, labelled(bytes));
    symbols.ioctl(socket, SIOCSIFNETMASK, labelled([255, 255, 255, 255]));
  } else {
    // struct in6_ifreq: the address, the length of its prefix, and the device's number.
    symbols.ioctl(socket, SIOCSIFADDR, Buffer.from([...bytes, 128, 0, 0, 0, 1, 0, 0, 0]));
  }
  symbols.close(socket);
}

function tell(news: News): void {
  if (process.connected) process.send?.(news);
}

if (import.meta.main) await hold();
