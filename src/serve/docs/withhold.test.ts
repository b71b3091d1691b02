import { expect, test } from "bun:test";
import { withholding } from "./withhold.ts";

const FOOTER = "Made by the people of Acme for all who build on its API";
const page = (path, text) => ({ path, html: () => `<main><p>${text}</p></main><footer>${FOOTER}</footer>` });
const pages = [
  page("/", "Welcome."),
  page("/refunds", "A refund can&#x27;t be sent before the order\nhas been paid in full."),
];

test.each([
  [
    "application/json",
    JSON.stringify([{ text: "A refund can't be sent before the order\nhas been" }]),
    false,
  ],
  ["text/javascript", 'jsx("p",{children:"be sent before the order has been paid in full."})', false],
  ["text/javascript", `const footer="${FOOTER}",links=["/refunds"]`, true],
  ["text/css", "p{color:red}", true],
])("a built site's %s file %j is served without the page: %p", (type, text, isServed) => {
  const asset = { type, body: () => Buffer.from(text) };
  const site = { pages, listed: pages, digest: "", rendered: false, at: () => ({ asset }) };
  expect(withholding(site, ["/refunds"]).at("/file")).toEqual(isServed ? { asset } : undefined);
});
