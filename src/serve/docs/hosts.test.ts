import { expect, test } from "bun:test";
import { rehoster } from "./hosts.ts";

const rehost = rehoster([
  { url: "https://acme.example/docs/", to: "/docs" },
  { url: "https://api.acme.example", to: "" },
]);

test.each([
  ["https://api.acme.example/v1/x", "http://s:1/v1/x"],
  ["Use HTTP://API.acme.example.", "Use http://s:1."],
  ['src="//acme.example/docs/a.png"', 'src="http://s:1/docs/a.png"'],
  ['"https:\\/\\/acme.example\\/docs\\/a"', '"http://s:1/docs\\/a"'],
  ["Host: api.acme.example", "Host: s:1"],
  ["https://sandbox-api.acme.example/v1", null],
  ["https://api.acme.example.org/v1", null],
  ["https://api.acme.example:8443/v1", null],
  ["https://acme.example/docs-old", null],
  ["https://acme.example/pricing", null],
  ["help@api.acme.example", null],
])("%s", (text, expected) => {
  expect(rehost(text, "http://s:1")).toBe(expected ?? text);
});
