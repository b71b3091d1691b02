import { expect, test } from "bun:test";
import { lookAlike } from "./look-alike.ts";

test.each([
  ["21 days", "A loan lasts **14 days**.", "14 days"],
  ["dueOn_lte", "Give the date as `dueOn_gte`.", "dueOn_gte"],
  ["X-Api-Key", "Send `X-Auth-Key` with it.", "X-Auth-Key"],
  ["does not stop a second loan", "The server will stop a second loan.", "will stop a second loan"],
  ["returnedOn", "Set `returned`.", undefined],
  ["shippedOn", "It has `shippedBy`, which is known.", undefined],
  ["21 days", "Nobody says how long it lasts.", undefined],
  ["q=", "Use `s=`.", undefined],
])("in place of %p, %p says %p", (fact, text, said) => {
  expect(lookAlike({ markdown: () => text }, fact, (phrase) => phrase === "shippedBy")).toBe(said);
});
