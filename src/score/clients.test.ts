import { expect, test } from "bun:test";
import { clientOf, clientUseOf } from "./clients.ts";

test.each([
  ["curl/8.5.0", "curl"],
  ["node", "node"],
  ["Claude-User (claude-code/2.1.358; +https://support.anthropic.com/)", "Claude-User"],
  ["Mozilla/5.0 AppleWebKit/537.36 (KHTML, like Gecko); compatible; ChatGPT-User/1.0", "ChatGPT-User"],
  ["Mozilla/5.0 (X11; Linux x86_64) Chrome/140.0", "Mozilla"],
  ["\u001b[2J<b>", "unknown"],
  [undefined, "unknown"],
])("the client of %j is %s", (userAgent, client) => expect(clientOf(userAgent)).toBe(client));

test("trials and fetches are counted apart", () => {
  const [curl, node] = [
    { client: "curl", count: 2 },
    { client: "node", count: 5 },
  ];
  expect(clientUseOf([[curl], [], [curl, node]])).toEqual([
    { client: "node", trials: 1, fetches: 5 },
    { client: "curl", trials: 2, fetches: 4 },
  ]);
});
