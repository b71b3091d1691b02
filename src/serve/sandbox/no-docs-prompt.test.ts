import { expect, test } from "bun:test";
import { withoutDocsPointers } from "./no-docs-prompt.ts";

test.each([
  ["Build a shop. Docs: {url}", "Build a shop."],
  ["Build a shop\nDocs: {url}/docs/start\nUse Python.", "Build a shop\nUse Python."],
  ["Build a shop using the docs at {url}.", "Build a shop."],
  ["Read the docs at {url} and build a shop.", "Build a shop."],
  ["Using only the documentation at {url}, build a shop.", "Build a shop."],
  ["Build a shop (see the docs at {url}) with a cart.", "Build a shop with a cart."],
  ["Build a shop; the docs are at {url}; use nothing else.", "Build a shop."],
  ["The Acme API and its\ndocumentation are at {url}. Build a shop.", "Build a shop."],
  ["The API is at {url}/v1 and the docs are at {url}/docs.", "The API is at {url}/v1."],
  ["Use Python and the docs at {url}.", "Use Python."],
  ["Build a shop. Do not use prior knowledge or other sources. Make it blue.", "Build a shop. Make it blue."],
  ["1. Build a shop.\n2. Read the docs at {url}.\n3. Test it.", "1. Build a shop.\n3. Test it."],
  ["Build it.\n- Do not use prior knowledge or the internet.\n- Test it.", "Build it.\n- Test it."],
  ["Build it.\r\n\r\nThe docs are at {url}\r\n\r\nGo on.", "Build it.\r\n\r\nGo on."],
])("%j loses its pointer", (request, rest) => {
  expect(withoutDocsPointers(request)).toBe(rest);
});

test.each([
  "Build an app on the Acme Docs API that lets me:\n- Read the docs\n- Create a document",
  "Build an app at {url} that searches the tickets and the docs.",
  "Build a knowledge base. Write documentation for it.",
  "Show the total and nothing else.",
  "Print this:\n\n```\nHello.\nRead the docs.\nBye.\n```",
])("%j is all task, and stays", (request) => {
  expect(withoutDocsPointers(request)).toBe(request);
});
