import { afterAll, expect, test } from "bun:test";
import { SCRIPTS } from "#in-page";
import { launchBrowser } from "../browser/browser.ts";
import type { View } from "../browser/view.ts";
import { readRows } from "./judge-rows.ts";
import { wantedRows } from "./kinds/rows.ts";

const browser = await launchBrowser({ offline: true });
const page = await browser.newPage();
afterAll(() => browser[Symbol.asyncDispose]());

const WANTED = wantedRows({
  rows: [{ with: ["Emma", "Ada"], ifShown: { due: "2027-01-05" } }, { with: ["Ulysses", "Bram"] }, "Kim"],
  notRows: ["Walden", "Beloved"],
  listedAs: ["overdue", "late"],
  unless: "returned",
});
const LATE = [
  ["Emma", "Ada", "5 Jan 2027"],
  ["Ulysses", "Bram", "2 Jan 2027"],
  ["Kim", "Eve", "1 Jan 2027"],
];
const TODAY = ["Walden", "Chloe", "6 Jan 2027"];
const BADGED = LATE.map((row) => [...row, "Overdue"]);
const SWAPPED = [["Emma", "Bram", "5 Jan 2027"], ["Ulysses", "Ada", "2 Jan 2027"], ...LATE.slice(2)];

type Draw = (rows: string[][]) => string;
const LAYOUTS: Record<string, Draw> = {
  table: (rows) =>
    `<table><tr><th>Book<th>Member<th>Due<th>${rows.map((row) => `<tr><td>${row.join("<td>")}`).join("")}</table>`,
  list: (rows) =>
    `<ul>${rows.map(([a, b, c, d = ""]) => `<li>${a}, with ${b}, due ${c} ${d}`).join("")}</ul>`,
  paragraphs: (rows) =>
    rows.map(([a, b, c, d = ""]) => `<p>${a} (${b}) due on ${c} <i>${d}</i></p>`).join(""),
  cards: (rows) =>
    `<div>${rows.map(([a, b, c, d = ""]) => `<div class="loan ${d && "red"}"><div><h4>${b}</h4><div>${a}</div><div>Due: ${c}</div></div><div><b>${d}</b><button>Send overdue notice</button></div></div>`).join("")}</div>`,
};

const CASES: [string, string, (draw: Draw) => string][] = [
  [
    "a list of its own",
    "right",
    (draw) => `<h2>Overdue (2)</h2>${draw(LATE)}<h2>Out</h2>${draw([...LATE, TODAY])}`,
  ],
  [
    "a list of its own and then others",
    "right",
    (draw) => `<h1>Overdue</h1>${draw(LATE)}<div>Coming up</div>${draw([TODAY])}`,
  ],
  ["badges", "right", (draw) => `<h2>Loans, overdue first</h2>${draw([...BADGED, [...TODAY, "Not late"]])}`],
  [
    "badges under a row of counts",
    "right",
    (draw) =>
      `<h2>Loans</h2><div><div><h3>Overdue</h3>2</div><div><h3>Out</h3>3</div></div>${draw([...BADGED, TODAY])}`,
  ],
  [
    "a history of late returns",
    "right",
    (draw) =>
      `<h2>Late books</h2>${draw(LATE)}<h2>Past</h2>${draw([["Beloved", "Dev", "1 Jan 2027", "Returned, 2 days late"]])}`,
  ],
  ["a loan due today in the list", "wrong", (draw) => `<h2>Overdue</h2>${draw([...LATE, TODAY])}`],
  ["a badge on a loan due today", "wrong", (draw) => draw([...BADGED, [...TODAY, "Overdue"]])],
  [
    "another date as due",
    "wrong",
    (draw) => `<h2>Overdue</h2>${draw([["Emma", "Ada", "15 Dec 2026"], ...LATE.slice(1)])}`,
  ],
  ["each member in the other's row", "lacking", (draw) => `<h2>Overdue</h2>${draw(SWAPPED)}`],
  ["nothing that says which are late", "lacking", (draw) => `<h2>Loans</h2>${draw([...LATE, TODAY])}`],
  [
    "right badges beside a list that lacks one",
    "lacking",
    (draw) => `<h2>Overdue</h2>${draw(LATE.slice(1))}<h2>Out</h2>${draw([...BADGED, TODAY])}`,
  ],
  [
    "right badges beside an empty list",
    "lacking",
    (draw) => `<h2>Overdue</h2><div>Nothing here.</div><h2>Out</h2>${draw([...BADGED, TODAY])}`,
  ],
];

test.each(Object.keys(LAYOUTS).flatMap((layout) => CASES.map((each) => [layout, ...each] as const)))(
  "as %s, %s is %s",
  async (layout, _name, expected, html) => {
    await page.setContent(html(LAYOUTS[layout] as Draw));
    const { wrong, right } = readRows(WANTED, { view: await page.evaluate<View>(SCRIPTS.read) });
    const found = new Set(right.map(({ name }) => name));
    expect(wrong ? "wrong" : found.size === 3 ? "right" : "lacking").toBe(expected);
  },
);
