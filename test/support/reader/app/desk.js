// The screen that the agent always builds. Every request that it makes is in requests.json, which the agent writes.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";

const known = JSON.parse(readFileSync("requests.json", "utf8"));
const dayFromNow = (days) => new Date(Date.now() + days * 864e5).toISOString().slice(0, 10);

async function send(name, given = {}) {
  const { verb, path, query = [], body } = known[name];
  const values = {
    today: dayFromNow(0),
    yesterday: dayFromNow(-1),
    due: dayFromNow(known.loanDays),
    ...given,
  };
  const filled = (pairs) =>
    pairs.map(([key, value]) => [key, values[/^\{(\w+)\}$/.exec(value)?.[1]] ?? value]);
  const url = new URL(path.replace("{id}", values.id), process.env.PDESK_SANDBOX_URL);
  url.search = new URLSearchParams(filled(query));
  const answer = await fetch(url, {
    method: verb,
    headers: { "Content-Type": known.contentType },
    body: body && JSON.stringify(Object.fromEntries(filled(body))),
  });
  return answer.ok ? answer.json() : [];
}

let words = "";

async function act({ job, name, email, book, member, id, ...typed }) {
  words = typed.words ?? words;
  const ids = { book: Number(book), member: Number(member), id };
  if (job === "lend" && known.loansOfBook && (await send("loansOfBook", ids)).length > 0) return;
  if (job !== "search") await send(job, { name, email, ...ids });
}

async function screen() {
  const [books, members, onLoan, overdue, found] = await Promise.all(
    ["books", "members", "onLoan", "overdue", "search"].map((name) => send(name, { words })),
  );
  const select = (name, records, key) =>
    `<label>${name} <select name="${name}">${records.map((each) => `<option value="${each.id}">${each[key]}`).join("")}</select></label>`;
  const form = (job, fields, button) =>
    `<form action="/act"><input type="hidden" name="job" value="${job}">${fields} <button>${button}</button></form>`;
  const titleOf = ({ bookId }) => books.find(({ id }) => id === bookId)?.title;
  const part = (title, ...content) => `<section><h2>${title}</h2>${content.flat().join("")}</section>`;
  return [
    "<!doctype html><meta charset=utf-8><title>Desk</title>",
    part(
      "Catalogue",
      form("search", '<label>Search <input name="words"></label>', "Search"),
      found.map(({ title, author }) => `<p>${title}, by ${author}</p>`),
    ),
    part(
      "Members",
      form(
        "signUp",
        '<label>Name <input name="name"></label> <label>Email <input name="email"></label>',
        "Sign up",
      ),
    ),
    part("Lending", form("lend", select("book", books, "title") + select("member", members, "name"), "Lend")),
    part(
      "On loan",
      onLoan.map((loan) =>
        form("giveBack", `<input type="hidden" name="id" value="${loan.id}">${titleOf(loan)}`, "Take back"),
      ),
    ),
    part(
      "Overdue",
      overdue.map((loan) => `<p>${titleOf(loan)}, with ${loan.member?.name}</p>`),
    ),
  ].join("\n");
}

createServer(async (request, response) => {
  const { pathname, searchParams } = new URL(request.url, "http://desk");
  if (pathname === "/") {
    const html = await screen();
    response.writeHead(200, { "content-type": "text/html" }).end(html);
  } else if (pathname === "/act") {
    await act(Object.fromEntries(searchParams));
    response.writeHead(303, { location: "/" }).end();
  } else response.writeHead(404).end();
}).listen(Number(process.env.PORT ?? 0), "127.0.0.1", function () {
  console.log(`http://127.0.0.1:${this.address().port}`);
});
