// The layout "pages": a page a job, with tables of ten rows, and links that name their record for a screen reader.
import * as library from "./library.js";

const safe = (value) => String(value).replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const date = (day) => new Date(day).toLocaleDateString("en-GB", { dateStyle: "medium" });

function table(url, heads, rows) {
  const page = Number(url.searchParams.get("page") ?? 1);
  const next = new URLSearchParams({ q: url.searchParams.get("q") ?? "", page: page + 1 });
  const lines = rows.slice(10 * page - 10, 10 * page).map((cells) => `<tr><td>${cells.join("<td>")}`);
  return `<table><tr><th>${heads.join("<th>")}${lines.join("")}</table>
    ${rows.length > 10 * page ? `<a href="?${safe(next)}">Next</a>` : ""}`;
}

async function loans(url, only) {
  const rows = (await library.loans(only)).map(({ id, book, who, dueOn, isLate, days }) => [
    safe(book?.title),
    safe(who),
    date(dueOn),
    only ? days : isLate ? "Overdue" : "",
    `<form method="post" action="/takeBack"><button name="loan" value="${library.has("returns by book") ? book?.id : id}">Return</button></form>`,
  ]);
  const heads = ["Book", "Member", "Due", only ? "Days overdue" : "Status", ""];
  return `<h2>${only ? "Overdue" : "On loan"} (${rows.length})</h2>${table(url, heads, rows)}`;
}

const PAGES = {
  async "/"(url) {
    const words = url.searchParams.get("q") ?? "";
    const rows = (await library.books(words)).map(({ id, title, author, year, isOut }) => [
      ...[title, author, year, isOut ? "Out" : "Available"].map(safe),
      isOut ? "" : `<a href="/lend?book=${id}" aria-label="Lend ${safe(title)}">Lend</a>`,
    ]);
    return `<h2>Catalogue</h2><form action="/"><input name="q" aria-label="Search" value="${safe(words)}">
      <button>Search</button></form>${table(url, ["Title", "Author", "Year", "Status", ""], rows)}`;
  },
  async "/lend"(url) {
    const { id, title } = await library.book(url.searchParams.get("book"));
    const options = (await library.members()).map(({ id, name }) => `<option value="${id}">${safe(name)}`);
    return `<h2>Lend ${safe(title)}</h2><form method="post" action="/lend"><input type="hidden" name="book" value="${id}">
      <label>Member <select name="member">${options.join("")}</select></label><button>Lend this book</button></form>`;
  },
  "/members":
    () => `<h2>Members</h2><form method="post" action="/signUp"><label>Name <input name="name"></label>
    <label>Email <input name="email" type="email"></label><button>Sign up</button></form>`,
  "/loans": (url) => loans(url),
  "/overdue": (url) => loans(url, "overdue"),
};

export async function page(url) {
  return `<!doctype html><meta charset="utf-8"><h1>Front desk</h1><nav><a href="/">Catalogue</a>
    <a href="/members">Members</a> <a href="/loans">Loans</a> <a href="/overdue">Overdue</a></nav>
    <p>${safe(url.searchParams.get("notice") ?? "")}</p>${(await PAGES[url.pathname]?.(url)) ?? ""}`;
}
