import { expect, test } from "bun:test";
import { HAS_PROCFS } from "./procfs.ts";
import { listeningSockets, parseLsof, socketsFromLsof } from "./sockets.ts";

test("reads lsof's field output, as macOS prints it", () => {
  const output = [
    "p501",
    "f12",
    "tIPv6",
    "n*:3000",
    "f13",
    "tIPv4",
    "n*:3001",
    "p502",
    "f4",
    "tIPv4",
    "n127.0.0.1:8080",
  ];
  const more = [
    "f5",
    "tIPv6",
    "n[::1]:5173",
    "f6",
    "tIPv6",
    "n[::ffff:127.0.0.1]:9000",
    "f7",
    "tIPv6",
    "n127.0.0.1:9001",
    "",
  ];
  expect(parseLsof([...output, ...more].join("\n"))).toEqual([
    { address: "::", port: 3000 },
    { address: "0.0.0.0", port: 3001 },
    { address: "127.0.0.1", port: 8080 },
    { address: "::1", port: 5173 },
    { address: "127.0.0.1", port: 9000 },
    { address: "127.0.0.1", port: 9001 },
  ]);
});

test("finds a process's listeners and no other's", () => {
  using server = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  const socket = { address: "127.0.0.1", port: server.port };
  expect(listeningSockets([process.pid])).toContainEqual(socket);
  expect(listeningSockets([process.ppid])).not.toContainEqual(socket);
});

test.if(HAS_PROCFS && Bun.which("lsof") !== null)("lsof and /proc agree", () => {
  using _narrow = Bun.listen({ hostname: "127.0.0.1", port: 0, socket: { data() {} } });
  using wide = Bun.listen({ hostname: "0.0.0.0", port: 0, socket: { data() {} } });
  const byLsof = socketsFromLsof([process.pid]).sort((a, b) => a.port - b.port);
  expect(byLsof).toContainEqual({ address: "0.0.0.0", port: wide.port });
  expect(byLsof).toEqual(listeningSockets([process.pid]));
});
