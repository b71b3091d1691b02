import { expect, test } from "bun:test";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { folder, PROJECT, pdesk, serve } from "../support/pdesk.ts";

test("its trace holds", async () => {
  const { passed, outcomes, gaps } = (await pdesk(["trace", "lending-library", "--json"])).json();
  expect([passed, outcomes.length, gaps]).toEqual([true, 5, []]);
});

test("the examples in its docs, as served, work against the real json-server, whose state a trial keeps", async () => {
  // npx needs the user's own npm settings and cache.
  const options = { env: process.env };
  const first = await serve(["lending-library", "--docs-mode", "html+markdown"], options);
  const outputs = [];
  for (const page of ["index", "guides/searching", "guides/members", "guides/loans"]) {
    const markdown = await (await first.get(`/docs/${page}.md`)).text();
    expect(markdown).not.toContain("https://");
    for (const [, script] of markdown.matchAll(/^```bash\n([\s\S]*?)^```/gm)) {
      outputs.push(
        await Bun.spawn(["bash", "-c", script], { env: { PATH: process.env.PATH } }).stdout.text(),
      );
    }
  }
  const [book, search, , paged, member, , free, loan, returned, overdue] = outputs;
  expect([JSON.parse(book).id, JSON.parse(search).length, JSON.parse(member).id, JSON.parse(free)]).toEqual([
    1,
    3,
    3,
    [],
  ]);
  expect(paged).toMatch(/x-total-count: 12/i);
  expect(paged).toContain(`<${first.url}/v1/books?_page=3`);
  expect(JSON.parse(returned)).toEqual({ ...JSON.parse(loan), returned: true, returnedOn: "2026-02-10" });
  expect(JSON.parse(overdue)).toMatchObject([{ member: { id: 1 }, book: { title: "Frankenstein" } }]);
  const operations = new Set(first.events("api_request").map(({ method }) => method));
  expect([...operations]).toEqual([
    "getBook",
    "listBooks",
    "createMember",
    "listMembers",
    "listLoans",
    "createLoan",
    "updateLoan",
  ]);
  expect((await first.get("/books/1")).status).toBe(404);
  await first.stop();

  const members = async (...flags) => {
    await using sandbox = await serve(["lending-library", "--docs-mode", "html+markdown", ...flags], {
      ...options,
      cwd: first.cwd,
    });
    return (await (await sandbox.get("/v1/members")).json()).length;
  };
  expect([await members(), await members("--fresh")]).toEqual([3, 2]);
}, 180_000);

async function checkDesk(layout, faults) {
  const app = folder({ "settings.json": JSON.stringify({ layout, faults }) });
  cpSync(join(PROJECT, "test/apps/library"), app, { recursive: true });
  const run = await pdesk(["check", "lending-library", app, "--port", "0", "--json"], { env: process.env });
  return run
    .json()
    .checks.map(({ status, observed }) => (status === "pass" ? status : `${status}: ${observed}`));
}

test.each(["pages", "cards", "badges", "counter"])(
  "a right desk passes when it is laid out as %s",
  async (layout) => {
    expect(await checkDesk(layout, [])).toEqual(Array(5).fill("pass"));
  },
  300_000,
);

test.each([
  [
    "pages",
    {
      unencoded: /Salt/,
      "no content type": /held no name/,
      fortnight: /dueOn/,
      put: /lost it/,
      "due today": /Copper/,
    },
  ],
  [
    "cards",
    {
      "first page of books": /did not list/,
      "signs up twice": /once more/,
      "trusts the page": /createLoan/,
      "moves the due date": /dueOn was/,
      "first page of late": /did not list/,
    },
  ],
  [
    "badges",
    {
      "returned is out": /Birch/,
      "signs up twice": /once more/,
      "text ids": /not the number/,
      "back yesterday": /returnedOn/,
      "badge today": /Copper/,
    },
  ],
])(
  "laid out as %s, a slip in each outcome fails it",
  async (layout, slips) => {
    expect(await checkDesk(layout, Object.keys(slips))).toEqual(
      Object.values(slips).map(({ source }) => expect.stringMatching(`^fail: .*${source}`)),
    );
  },
  300_000,
);

test("a button that only says that it worked fails, and so does one that names the wrong record", async () => {
  expect(await checkDesk("pages", ["only says so", "returns by book"])).toEqual([
    "pass",
    expect.stringMatching(/^fail: No call of createMember .* said "Signed up/),
    "pass",
    expect.stringMatching(/^fail: .*own "Return" did not work: POST .takeBack was answered with 409/),
    "pass",
  ]);
}, 300_000);
