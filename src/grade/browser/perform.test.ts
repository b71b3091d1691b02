import { expect, test } from "bun:test";
import type { Goal } from "./goal.ts";
import { perform } from "./perform.ts";
import type { Tab } from "./tab.ts";
import type { Control, View } from "./view.ts";

const HERE = "http://127.0.0.1:1/order";
const THERE = "http://127.0.0.1:1/portal";

/** Follows a link whose click is reported as a miss. `clicked` and `opened` are where the browser is after each. */
async function follow({ loads = [5, 20], clicked = HERE, opened = THERE, opens = true }) {
  const asked: string[] = [];
  const url = () => (asked.length > 0 ? opened : clicked);
  const tab = {
    click: async () => false,
    open: async (address: string) => asked.push(address) > 0 && opens,
    settle: async () => ({ url: url() }),
    traffic: () => ({ loads }),
    page: () => ({ url }),
  } as unknown as Tab;
  const control = { role: "link", href: THERE } as Control;
  const view = { at: 10, url: HERE } as View;
  const result = await perform(tab, view, {} as Goal, { key: THERE, kind: "way", control, rank: 5 }, false);
  return [asked, result !== undefined];
}

test.each([
  ["is followed by its address where the page reloaded itself", {}, [[THERE], true]],
  ["is left where the page was only redrawn, and may hold state", { loads: [5] }, [[], false]],
  ["counts where a reload cut in and the browser still arrived", { opens: false }, [[THERE], true]],
  ["is a miss where a reload cut in and won", { opens: false, opened: HERE }, [[THERE], false]],
  ["counts where the click took the browser there after all", { clicked: THERE }, [[], true]],
  ["is a miss where the page went elsewhere by itself", { clicked: `${HERE}/done` }, [[], false]],
])("a link whose click missed %s", async (_name, browser, expected) => {
  expect(await follow(browser)).toEqual(expected);
});
