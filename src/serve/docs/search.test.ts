import { expect, test } from "bun:test";
import { searchIndex } from "./search.ts";

test("a search straight after the start sees every page of a large corpus", () => {
  const pages = Array.from({ length: 1200 }, (_page, at) => ({
    path: `/${at}`,
    title: `Page ${at}`,
    description: "",
    markdown: () => (at === 1199 ? "An order is refunded here." : "An order is placed here."),
  }));
  const search = searchIndex(pages);
  expect(search("order refunds", 5)[0].page.path).toBe("/1199");
  expect(search("order unheard", 5)).toHaveLength(5);
});
