import { endianness } from "node:os";
import ipaddr from "ipaddr.js";
import { askSystem } from "./ask-system.ts";
import { HAS_PROCFS, procLink, procNames, procText } from "./procfs.ts";

/** A TCP socket that accepts connections. `0.0.0.0` and `::` stand for every address. */
export interface Listening {
  address: string;
  port: number;
}

const LISTEN = "0A";

/** What these processes listen on now, each socket once, by port. */
export function listeningSockets(pids: readonly number[]): Listening[] {
  if (pids.length === 0) return [];
  const found = HAS_PROCFS ? socketsFromProcfs(pids) : socketsFromLsof(pids);
  const distinct = new Map(found.map((socket) => [`${socket.address} ${socket.port}`, socket]));
  return [...distinct.values()].sort((a, b) => a.port - b.port);
}

/** The ports that any program listens on. Without /proc, only this user's programs can be seen. */
export function portsInUse(): number[] {
  return (HAS_PROCFS ? socketsInNetworkOf("self") : askLsof([])).map(({ port }) => port);
}

/** All that listens in the network that a process lives in. Linux only, as is the next. */
export function socketsInNetworkOf(pid: number | "self"): Listening[] {
  return kernelSockets(pid, () => true);
}

/** The process of pdesk's own network that has connected from one port to another. */
export function processAt(from: number, to: number): number | undefined {
  const portIn = (address = ""): number => Number.parseInt(address.split(":")[1] ?? "", 16);
  const inode = socketTable("self").find((row) => portIn(row[1]) === from && portIn(row[2]) === to)?.[9];
  const pids = procNames("").filter((name) => /^\d+$/.test(name));
  return pids.map(Number).findLast((pid) => filesOf(pid).includes(`socket:[${inode}]`));
}

function filesOf(pid: number): string[] {
  return procNames(`${pid}/fd`).map((fd) => procLink(`${pid}/fd/${fd}`));
}

function socketsFromProcfs(pids: readonly number[]): Listening[] {
  const held = new Set(pids.flatMap(filesOf));
  const oneOfEachNetwork = new Map(pids.map((pid) => [procLink(`${pid}/ns/net`), pid]));
  return [...oneOfEachNetwork.values()].flatMap((pid) =>
    kernelSockets(pid, (inode) => held.has(`socket:[${inode}]`)),
  );
}

function socketTable(pid: number | "self"): string[][] {
  const table = procText(`${pid}/net/tcp`) + procText(`${pid}/net/tcp6`);
  return table.split("\n").map((line) => line.trim().split(/ +/));
}

function kernelSockets(pid: number | "self", wanted: (inode?: string) => boolean): Listening[] {
  return socketTable(pid).flatMap((fields) => {
    if (fields[3] !== LISTEN || !wanted(fields[9])) return [];
    const [hex = "", port = ""] = fields[1]?.split(":") ?? [];
    // The kernel prints an address as 32-bit words in the machine's own byte order.
    const bytes = Buffer.from(hex, "hex");
    if (endianness() === "LE") bytes.swap32();
    return {
      address: canonical(ipaddr.fromByteArray([...bytes]).toString()),
      port: Number.parseInt(port, 16),
    };
  });
}

export function socketsFromLsof(pids: readonly number[]): Listening[] {
  return askLsof(["-a", "-p", pids.join(",")]);
}

function askLsof(narrowing: string[]): Listening[] {
  return parseLsof(askSystem(["lsof", "-nP", ...narrowing, "-iTCP", "-sTCP:LISTEN", "-Ftn"]));
}

/** With `-F`, lsof prints a field a line behind its letter: `t` is a socket's type, and `n` its name. */
export function parseLsof(output: string): Listening[] {
  return Array.from(
    output.matchAll(/^tIPv([46])\nn\[?(.+?)\]?:(\d+)$/gm),
    ([, version, host = "", port]) => ({
      address: host === "*" ? (version === "4" ? "0.0.0.0" : "::") : canonical(host),
      port: Number(port),
    }),
  );
}

/** Java binds 127.0.0.1 as ::ffff:127.0.0.1, which is the same address. */
function canonical(address: string): string {
  return ipaddr.isValid(address) ? ipaddr.process(address).toString() : address;
}
