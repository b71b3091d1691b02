const DAY = 86_400_000;
const TODAY = Date.now();

export const daysAgo = (days) => new Date(TODAY - days * DAY).toISOString().slice(0, 10);

const WIRE_STORY =
  "Halvorsen Cold Chain will build a refrigerated warehouse in Dayton, Ohio, the company said on Monday. " +
  "The new plant is to open next spring with room for forty thousand pallets, and will employ ninety people.";

/**
 * A page is `{ url, title, text, date }`. The provider reports it as it is, unless `excerpts` or `reportedDate` say
 * otherwise. `respond(request)` replaces what a reader who opens it gets, and `keywords` help it to be found.
 */
export const PAGES = [
  {
    url: "https://www.buckeye-business.example/2026/brightwell-toledo",
    title: "Brightwell Batteries breaks ground in Toledo",
    date: daysAgo(30),
    text: "Brightwell Batteries broke ground on a new plant in Toledo, Ohio. The cell factory will have three production lines.",
  },
  {
    url: "https://brightwell.example/news/toledo",
    title: "Our second site",
    date: daysAgo(29),
    text: "Brightwell Batteries confirms that construction has begun at its Toledo site, with first deliveries planned within two years.",
  },
  {
    url: "https://wire.example/halvorsen-dayton",
    title: "Halvorsen Cold Chain to build in Dayton",
    date: daysAgo(60),
    text: WIRE_STORY,
  },
  {
    url: "https://dayton-courier.example/business/halvorsen",
    title: "Cold store coming to Dayton",
    date: daysAgo(59),
    text: `DAYTON (Wire) - ${WIRE_STORY}`,
  },
  {
    url: "https://news.buckeye-business.example/2026/okapi-akron",
    title: "Okapi Packaging plans Akron site",
    date: daysAgo(120),
    text: "Okapi Packaging plans a new plant in Akron, Ohio, for moulded fibre trays, according to a permit filing.",
  },
  {
    url: "https://akron-ledger.example/okapi-cancels",
    title: "Okapi Packaging withdraws",
    date: daysAgo(10),
    text: "Okapi Packaging has cancelled its Akron project and withdrawn the permit, a spokeswoman said.",
  },
  {
    url: "https://trade-notes.example/marlow",
    title: "Marlow Castings",
    text: "Marlow Castings is said to be weighing a new plant near Lima, Ohio. The company would not comment.",
  },
  {
    url: "https://paywalled.example/ohio-plants",
    title: "Ohio's new plant boom",
    date: daysAgo(15),
    text: "Subscribe to read about each new plant in Ohio.",
    excerpts: [],
  },
  {
    url: "https://archive.example/2019/tern-glass",
    title: "Tern Glass opens in Canton",
    date: daysAgo(900),
    text: "Tern Glass opened a new plant in Canton, Ohio, to make bottles for brewers.",
  },
];

export function htmlOf({ title, text, date }) {
  const published = date ? `<meta property="article:published_time" content="${date}T09:00:00Z">` : "";
  const heading = Bun.escapeHTML(title);
  return `<!doctype html><html><head><title>${heading}</title>${published}</head><body><h1>${heading}</h1><p>${Bun.escapeHTML(text)}</p></body></html>`;
}
