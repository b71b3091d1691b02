const [main, dialog, notice] = ["main", "dialog", "#notice"].map((name) => document.querySelector(name));
const ask = async (name, given) =>
  (await fetch(`/api/${name}`, { method: "POST", body: JSON.stringify(given ?? "") })).json();
const safe = (value) => String(value).replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const date = (day) => new Date(day).toLocaleDateString("en-US", { month: "short", day: "numeric" });
const hasFilter = (await ask("layout")) === "cards";

async function drawBooks(words) {
  const found = await ask("books", words);
  main.querySelector("#found").innerHTML = found
    .map(
      ({ id, title, author, year, isOut }) => `<div class="card"><h3>${safe(title)}</h3>
      <div>${safe(author)} · ${year}</div><span>${isOut ? "On loan" : "On the shelf"}</span>
      <button data-book="${id}" aria-label="Lend ${safe(title)}" ${isOut ? "disabled" : ""}>Lend</button></div>`,
    )
    .join("");
}

function loanCard({ id, book, who, lentOn, dueOn, returned, returnedOn, isLate, days }) {
  const back = `Returned ${date(returnedOn)}${returnedOn > dueOn ? ", late" : ""}`;
  const status = returned ? back : isLate ? `${days} day${days > 1 ? "s" : ""} overdue` : "";
  return `<div class="card"><h3>${safe(who)}</h3><div>${safe(book?.title)}</div>
    <div>Lent ${date(lentOn)}, due ${date(dueOn)}</div><b>${status}</b>
    ${returned ? "" : `<button data-loan="${id}">Take back</button>`}</div>`;
}

const TABS = {
  async loans(only = "all") {
    const cards = (await ask("loans", only)).map(loanCard).join("");
    const filter = '<button data-only="all">All</button> <button data-only="overdue">Overdue only</button>';
    main.innerHTML = `<h2>Loans</h2><div>${hasFilter ? filter : ""}</div><div id="list">${cards}</div>`;
  },
  async books() {
    main.innerHTML =
      '<h2>Books</h2><input type="search" placeholder="Title or author"><div id="found"></div>';
    let timer;
    main.querySelector("input").oninput = ({ target }) => {
      clearTimeout(timer);
      timer = setTimeout(() => drawBooks(target.value), 250);
    };
    await drawBooks("");
  },
  members() {
    main.innerHTML = `<form id="signUp"><label>Full name <input name="name"></label>
      <label>Email <input name="email"></label><button>Add member</button></form>`;
  },
};

document.addEventListener("click", async ({ target: { dataset } }) => {
  if (dataset.tab) await TABS[dataset.tab]();
  if (dataset.only) await TABS.loans(dataset.only);
  if (dataset.loan) {
    notice.textContent = await ask("takeBack", { loan: dataset.loan });
    await TABS.loans();
  }
  if (dataset.book) {
    const options = (await ask("members")).map(({ id, name }) => `<option value="${id}">${safe(name)}`);
    const { title } = await ask("book", dataset.book);
    dialog.innerHTML = `<form id="lend"><h2>${safe(title)}</h2><input type="hidden" name="book" value="${dataset.book}">
      <label>Borrower <select name="member">${options.join("")}</select></label><button>Confirm loan</button></form>`;
    dialog.showModal();
  }
});

document.addEventListener("submit", async (event) => {
  event.preventDefault();
  notice.textContent = await ask(event.target.id, Object.fromEntries(new FormData(event.target)));
  dialog.close();
});

await TABS.loans();
