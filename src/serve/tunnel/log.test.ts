import { expect, test } from "bun:test";
import { EMPTY_LOG, readLogLine } from "./log.ts";

const at = (text) => `2026-01-01T00:00:00Z ${text}`;
const read = (...lines) => lines.reduce(readLogLine, EMPTY_LOG);

test.each([
  [at("INF |  https://a-b-c.trycloudflare.com   |"), "https://a-b-c.trycloudflare.com"],
  [at("INF |  https://api-first.trycloudflare.com/ |"), "https://api-first.trycloudflare.com"],
  ['failed to request quick Tunnel: Post "https://api.trycloudflare.com/tunnel": EOF', undefined],
  [at("ERR Error unmarshaling QuickTunnel response: see https://x.trycloudflare.com"), undefined],
  [at("INF https://a.trycloudflare.com.example.org"), undefined],
])("finds the URL in %s", (line, url) => expect(read(line).url).toBe(url));

test.each(["Registering tunnel connection", "Unregistered tunnel connection"])(
  "%s is not registration",
  (text) => expect(read(at(`INF ${text}`)).registered).toBe(false),
);

test.each([
  ['ERR Error unmarshaling QuickTunnel response: status_code="429 Too Many Requests"', true],
  ['ERR Error unmarshaling QuickTunnel response: status_code="500 Internal Server Error"', false],
  ["INF Generated Connector ID: 1b429c00-0429-4290-8429-000000000429", false],
])("tells a rate limit in %s", (text, limited) => expect(read(at(text)).rateLimited).toBe(limited));

test("quotes the last error, but not one that a later registration has made old", () => {
  const failing = [
    at("ERR Failed to dial"),
    at("ERR Configuration file /dev/null was empty"),
    at("INF Retrying"),
  ];
  expect(read(...failing).lastWords).toBe("Failed to dial");
  expect(read(...failing, at("INF Registered tunnel connection")).lastWords).toBe(
    "Registered tunnel connection",
  );
});
