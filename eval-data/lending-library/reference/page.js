import * as library from "./library.js";

const text = (value) => String(value).replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const each = (records, draw) => records.map(draw).join("");
const choice = (records, key) =>
  each(records, (record) => `<option value="${text(record.id)}">${text(record[key])}`);
const loanText = ({ book, member, dueOn }) => text(`${book?.title}, with ${member?.name}, due ${dueOn}`);

export async function deskPage(words, page, notice) {
  const [found, books, members, open, overdue] = await Promise.all([
    library.searchBooks(words, page),
    library.books(),
    library.members(),
    library.openLoans(),
    library.overdueLoans(),
  ]);
  const next = new URLSearchParams({ q: words, page: page + 1 });
  return `<!doctype html><meta charset="utf-8"><title>Front desk</title>
<h1>Front desk</h1><p role="status">${text(notice)}</p>
<section><h2>Catalogue</h2>
  <form><label>Search <input name="q" value="${text(words)}"></label> <button>Search</button></form>
  <ul>${each(found.books, ({ title, author }) => `<li>${text(title)}, by ${text(author)}`)}</ul>
  ${found.hasMore ? `<a href="/?${text(next)}">Next page</a>` : ""}
</section>
<section><h2>New member</h2><form method="post" action="/members">
  <label>Name <input name="name" required></label>
  <label>Email <input name="email" type="email" required></label> <button>Sign up</button>
</form></section>
<section><h2>New loan</h2><form method="post" action="/loans">
  <label>Book <select name="book">${choice(books, "title")}</select></label>
  <label>Member <select name="member">${choice(members, "name")}</select></label> <button>Lend</button>
</form></section>
<section><h2>On loan</h2>${each(
    open,
    (loan) => `<form method="post" action="/returns">${loanText(loan)}
  <button name="loan" value="${text(loan.id)}">Take back</button></form>`,
  )}</section>
<section><h2>Overdue</h2><ul>${each(overdue, (loan) => `<li>${loanText(loan)}`)}</ul></section>`;
}
