import { afterAll, expect, test } from "bun:test";
import { SCRIPTS } from "#in-page";
import { launchBrowser } from "./browser.ts";
import { cellsUnder, rowsAbout } from "./rows.ts";
import type { FrameView } from "./view.ts";

const browser = await launchBrowser({ offline: true });
const page = await browser.newPage();
afterAll(() => browser[Symbol.asyncDispose]());

const each = (draw: (name: string, ordered: number, sent: number) => string): string =>
  draw("Lamp", 7, 5) + draw("Desk", 3, 2);
const HEADS = "<b>Item</b><b>Ordered</b><b>Sent</b>";

test.each([
  [
    "a table",
    `<table><tr><th>Item<th>Ordered<th>Sent${each((a, b, c) => `<tr><td>${a}<td>${b}<td>${c}`)}</table>`,
  ],
  [
    "a table with two lines of headings and a hidden column",
    `<table><thead><tr><th rowspan=2>Item<th hidden>Id<th colspan=2>Count<tr><th>Ordered<th>Sent<tbody>
    ${each((a, b, c) => `<tr><th>${a}<td hidden>1<td>${b}<td>${c}`)}</table>`,
  ],
  [
    "an ARIA grid",
    `<div role=grid><div role=row>${HEADS.replaceAll("<b>", "<b role=columnheader>")}</div>
    ${each((...cells) => `<div role=row>${cells.map((cell) => `<i role=gridcell>${cell}</i>`).join("")}</div>`)}</div>`,
  ],
  [
    "lines under a line of headings",
    `<div><div style="display:flex">${HEADS}</div>
    ${each((a, b, c) => `<div style="display:flex"><i>${a}</i><i>${b}</i><i>${c}</i></div>`)}</div>`,
  ],
  [
    "a CSS grid with no rows",
    `<div style="display:grid;grid-template-columns:1fr 1fr 1fr">${HEADS}
    ${each((a, b, c) => `<i>${a}</i><i>${b}</i><i>${c}</i>`)}</div>`,
  ],
  [
    "cards with terms",
    each((a, b, c) => `<article><h3>${a}</h3><dl><dt>Ordered<dd>${b}<dt>Sent<dd>${c}</dl></article>`),
  ],
  [
    "cards with pairs",
    each(
      (a, b, c) =>
        `<div><div>${a}</div><div><small>Ordered</small> ${b}</div><div>Sent <b>${c}</b></div></div>`,
    ),
  ],
  ["a list", `<ul>${each((a, b, c) => `<li>${a} · Ordered: ${b} · Sent: ${c}`)}</ul>`],
])("a value is read in its row and under its heading in %s", async (_layout, html) => {
  await page.setContent(`<section><h2>Notes</h2><p>None</section><section><h2>Lines</h2>${html}</section>`);
  const view = await page.evaluate<FrameView>(SCRIPTS.read);
  const read = rowsAbout(view, "Desk", ["Lamp"]).map((row) => [
    row.title,
    ...[/ordered/i, /sent/i].flatMap((heading) => cellsUnder(row, heading).map(({ text }) => text)),
  ]);
  expect(read).toEqual([["Lines", "3", "2"]]);
});
