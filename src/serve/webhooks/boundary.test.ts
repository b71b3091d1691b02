import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { placeOf } from "../../system/http/hosts.ts";
import { addressRefusal, urlRefusal } from "./boundary.ts";

// Nothing here opens a connection.
const LOCAL = { exposed: false, allowedHosts: [] };
const EXPOSED = { exposed: true, allowedHosts: [] };
const LOOPBACK = [
  "localhost",
  "LOCALHOST.",
  "a.b.localhost",
  "127.0.0.1",
  "127.9.9.9",
  "127.1",
  "2130706433",
  "0x7f000001",
  "0177.0.0.1",
  "127.0.0.1.",
  "①②⑦.0.0.1",
  "%6cocalhost",
  "[::1]",
  "[0:0:0:0:0:0:0:1]",
  "[::ffff:127.0.0.1]",
  "[::ffff:7f00:1]",
];
const PRIVATE = [
  "0.0.0.0",
  "0",
  "[::]",
  "10.0.0.1",
  "172.16.0.1",
  "172.31.255.255",
  "192.168.1.1",
  "3232235777",
  "100.64.0.1",
  "169.254.0.1",
  "0xa9fe0001",
  "198.18.0.1",
  "192.0.2.1",
  "224.0.0.1",
  "255.255.255.255",
  "[fe80::1]",
  "[fd00::1]",
  "[fec0::1]",
  "[::ffff:10.0.0.1]",
  "[::10.0.0.1]",
  "[::127.0.0.1]",
  "[64:ff9b::a00:1]",
  "[2002:a00:1::]",
  "[2001:0:a00:1::]",
  "[ff02::1]",
];

test.each(LOOPBACK)("%s is reached only from a local sandbox", (host) => {
  expect(urlRefusal(`http://${host}:3000/`, LOCAL)).toBeUndefined();
  expect(urlRefusal(`https://${host}/`, EXPOSED)).toBe("loopback");
});

test.each(PRIVATE)("%s is never reached", (host) => {
  for (const boundary of [LOCAL, EXPOSED]) expect(urlRefusal(`https://${host}/`, boundary)).toBe("private");
});

test.each([
  ["https://hooks.example/x", undefined],
  ["https://172.32.0.1/", undefined],
  ["https://[2a00::1]/", undefined],
  ["http://hooks.example/", "needs_https"],
  ["https://hooks.example@127.0.0.1/", "has_login"],
  ["file:///x", "not_http"],
  ["hooks.example", "not_http"],
])("%s", (url, reason) => {
  for (const boundary of [LOCAL, EXPOSED]) expect(urlRefusal(url, boundary)).toBe(reason);
});

test("an allowed host is allowed by its exact name, wherever it resolves", () => {
  const boundary = { exposed: true, allowedHosts: ["Main", "::1"] };
  expect(urlRefusal("http://main:3000/", boundary)).toBeUndefined();
  expect(urlRefusal("http://[::1]:3000/", boundary)).toBeUndefined();
  expect(addressRefusal(new URL("http://main/"), "172.18.0.2", boundary)).toBeUndefined();
  expect(urlRefusal("http://main.example/", boundary)).toBeDefined();
  expect(addressRefusal(new URL("https://x.main/"), "172.18.0.2", boundary)).toBeDefined();
});

test("an IPv4 address is in the same place when written as IPv6", async () => {
  await fc.assert(
    fc.property(fc.ipV4(), (address) => placeOf(`::ffff:${address}`) === placeOf(address)),
    { seed: 1, numRuns: 2000 },
  );
  expect(placeOf("fe80::1%eth0")).toBe("private");
});
