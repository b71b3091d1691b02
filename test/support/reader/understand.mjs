// From pages of HTML to the requests that an app should make. Each comes from the first example whose heading fits the
// job. With no such example it is a guess, such as anyone might make from the prompt.

const ENTITIES = { quot: '"', amp: "&", lt: "<", gt: ">", "#39": "'", "#x27": "'" };
const DATE = /^\d{4}-\d\d-\d\d$/;

const plain = (html) =>
  html
    .replace(/<\/?code>/g, "`")
    .replace(/<[^>]*>/g, " ")
    .replace(/&([#\w]+);/g, (entity, name) => ENTITIES[name] ?? entity)
    .replace(/\s+/g, " ");

/** Each curl command, with the heading or label that stands over it. */
function examplesIn(html) {
  const examples = [];
  let about = "";
  for (const [, heading, label, code] of html.matchAll(
    /<h\d[^>]*>(.*?)<\/h\d>|<p><strong>(.*?)<\/strong><\/p>|<pre>([\s\S]*?)<\/pre>/g,
  )) {
    about = heading ?? label ?? about;
    const command = plain(code ?? "");
    const url = URL.parse(/curl .*?(https?:[^\s'"]+)/.exec(command)?.[1] ?? "");
    if (!url) continue;
    const body = /(?:-d|--data\S*) '(.*?)'/.exec(command)?.[1];
    examples.push({
      about,
      verb: /-X (\w+)/.exec(command)?.[1] ?? (body ? "POST" : "GET"),
      path: url.pathname.replace(/\/\d+(?=\/|$)/, "/{id}"),
      query: [...url.searchParams],
      body: body && Object.entries(JSON.parse(body)),
      type: /Content-Type: ([^'"]+)/i.exec(command)?.[1],
    });
  }
  return examples;
}

/** An example with its sample values swapped for the names of the app's own. */
function generalised({ verb, path, query = [], body }, nameOf) {
  const swap = (pairs) => pairs?.map(([key, value]) => [key, nameOf(key, value) ?? value]);
  return { verb, path, query: swap(query), body: swap(body) };
}

export function requestsFrom(pages) {
  const mains = pages.map((html) => /<main>([\s\S]*)<\/main>/.exec(html)?.[1] ?? "");
  const prose = plain(mains.join(" "));
  const examples = mains.flatMap(examplesIn);
  const told = (pattern) => pattern.exec(prose)?.[1];
  const base = URL.parse(told(/API is at `(.*?)`/) ?? "")?.pathname ?? "/api";
  const get = (path, query = {}) => ({ verb: "GET", path: base + path, query: Object.entries(query) });
  const post = (path, body) => ({ verb: "POST", path: base + path, body: Object.entries(body) });
  const shown = (about, fits, nameOf) => {
    const example = examples.find((each) => about.test(each.about) && fits(each));
    return example && generalised(example, nameOf);
  };
  const reads = ({ verb }) => verb === "GET";
  const writes = ({ verb }) => verb !== "GET";
  const id = (key) => (/book/i.test(key) ? "{book}" : /member/i.test(key) ? "{member}" : undefined);
  const dated = (name) => (_key, value) => (DATE.test(value) ? name : undefined);

  const overdue =
    shown(/overdue/i, reads, dated("{yesterday}")) ?? get("/loans", { status: "overdue", include: "member" });
  const giveBack = shown(/take it back/i, writes, dated("{today}")) ?? post("/loans/{id}/return", {});
  // A rule about verbs outweighs an example.
  if (new RegExp(`\`${giveBack.verb}\` [^.|]*replaces the whole record`).test(prose))
    giveBack.verb = told(/`(\w+)` Changes the fields that you send/) ?? giveBack.verb;

  return {
    contentType:
      told(/Send `Content-Type: (.*?)`/) ?? examples.find(({ type }) => type)?.type ?? "application/json",
    loanDays: Number(told(/lasts (\d+) days/) ?? 14),
    books: get("/books"),
    members: get("/members"),
    search: get("/books", {
      [told(/`(\w+)=` looks in every field/) ?? "search"]: "{words}",
    }),
    signUp:
      shown(/member/i, writes, (_key, value) => (String(value).includes("@") ? "{email}" : "{name}")) ??
      post("/members", { name: "{name}", email: "{email}" }),
    // Unless it is told to look first, it trusts the server to refuse.
    loansOfBook: shown(/that it is in/i, reads, id),
    lend:
      shown(
        /create the loan/i,
        writes,
        (key, value) => id(key) ?? dated(/due/i.test(key) ? "{due}" : "{today}")(key, value),
      ) ?? post("/loans", { bookId: "{book}", memberId: "{member}" }),
    giveBack,
    onLoan: { ...overdue, query: overdue.query.filter(([, value]) => value !== "{yesterday}") },
    overdue,
  };
}
