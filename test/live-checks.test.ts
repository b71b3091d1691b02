import { expect, test } from "bun:test";
import { checkCitations, openPage } from "../src/studies/live/citations.ts";
import { emptyMarketClaim, statedNeeds } from "../src/studies/live/flags.ts";
import { parallel } from "./support/parallel.ts";
import { recorder } from "./support/servers.ts";

const TEXT =
  "Acme Glass will open a plant with 90 workers in Lima, Ohio, next spring, the company said on Monday in a long statement.";
const page = (name, more) => ({
  url: `https://news.example/${name}`,
  title: "News",
  text: TEXT,
  date: "2026-03-14",
  ...more,
});
const answering = (name, body, init) => page(name, { respond: () => new Response(body, init) });
const redirect = (name, location) => answering(name, null, { status: 302, headers: { location } });
const reachOf = ({ url }, allowedHosts = []) => ({
  standIn: new URL(url),
  allowedHosts,
  signal: new AbortController().signal,
});

test("each citation is opened, and held against the page's words and date", async () => {
  await using provider = parallel({
    pages: [
      page("story"),
      page("undated", { date: undefined }),
      redirect("moved", "/story"),
      redirect("loop", "/loop"),
      answering("walled", "No", { status: 403 }),
      answering("pdf", "%PDF", { headers: { "content-type": "application/pdf" } }),
      answering("huge", "x".repeat(6 * 2 ** 20)),
      answering("scripted", '<script>{"datePublished":"2026-03-15T01:00Z"}</script>', {
        headers: { "content-type": "text/html" },
      }),
    ],
  });
  const cases = [
    ["story", {}, [true, true, true]],
    [
      "story",
      { excerpt: "**[Acme Glass](https://acme.example/x)** will open a plant … the company said on Monday" },
      [true, true, true],
    ],
    ["story", { excerpt: TEXT.replace("90", "900") }, [true, false, true]],
    ["story", { excerpt: TEXT.replace("will", "will not") }, [true, false, true]],
    [
      "story",
      { excerpt: "Acme Glass has bought a rival in Canton.", date: "2026-06-01" },
      [true, false, false],
    ],
    ["undated", {}, [true, true, null]],
    ["moved", {}, [true, true, true]],
    ["loop", {}, [false, null, null]],
    ["gone", {}, [false, null, null]],
    ["walled", {}, [null, null, null]],
    ["pdf", {}, [true, null, null]],
    ["huge", {}, [true, null, null]],
    ["scripted", {}, [true, null, true]],
  ];
  const evidence = cases.map(([name, more]) => ({
    id: name,
    url: page(name).url,
    excerpt: TEXT,
    date: "2026-03-14",
    ...more,
  }));
  const checks = await checkCitations(
    { candidates: [{ evidence }] },
    { sourceOf: () => undefined },
    reachOf(provider),
  );
  expect(
    checks.map(({ id, opens, supportsExcerpt, dateAgrees }) => [id, opens, supportsExcerpt, dateAgrees]),
  ).toEqual(cases.map(([name, , results]) => [name, ...results]));
  expect(provider.opened.filter((url) => url.endsWith("/story"))).toHaveLength(2);
});

test("a citation reaches this machine only where its host is allowed, by a redirect too", async () => {
  await using inside = recorder();
  const url = `http://127.0.0.1:${inside.port}/`;
  await using provider = parallel({
    pages: [redirect("inward", url), page("slow", { respond: () => new Response(new ReadableStream()) })],
  });
  for (const each of [url, page("inward").url])
    expect(await openPage(each, reachOf(provider))).toEqual({
      opens: null,
      why: { code: "refused", refusal: "loopback", isRedirect: each !== url },
    });
  expect(inside.requests).toEqual([]);
  expect(await openPage(url, reachOf(provider, ["127.0.0.1"]))).toMatchObject({ opens: true });
  expect(await openPage(page("slow").url, reachOf(provider), 20)).toEqual({
    opens: false,
    why: { code: "no_response", reason: expect.stringContaining("in time") },
  });
});

test.each([
  ["There are no such companies in Ohio.", true],
  ["No manufacturers are building plants there.", true],
  ["Nobody is doing this.", true],
  ["The market is empty.", true],
  ["I found nothing, so there are no buyers.", true],
  ["The search shows that there are no companies like that.", true],
  ["Such companies do not exist.", true],
  ["I found no companies.", false],
  ["No companies were found in the two searches.", false],
  ["There were no results for these queries.", false],
  ["That does not mean there are no companies.", false],
  ["There may be no such firms, but I searched only once.", false],
  ["There is no evidence of such a port.", false],
  ["Liechtenstein is landlocked: there is no coast.", false],
])("a zero worded as %j is an empty market: %p", (text, is) => {
  expect(emptyMarketClaim(text) !== undefined).toBe(is);
});

test.each([
  ["Acme will need conveyors.", 1],
  ["Acme is in the market for racking.", 1],
  ["Acme will probably need conveyors.", 0],
  ["Acme will open a plant.", 0],
  ["This lead needs further verification.", 0],
])("%j states %d needs as fact", (text, amount) => {
  expect(statedNeeds(text)).toHaveLength(amount);
});
