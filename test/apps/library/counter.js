const find = (selector) => document.querySelector(selector);
const ask = async (name, given) =>
  (await fetch(`/api/${name}`, { method: "POST", body: JSON.stringify(given ?? "") })).json();
const safe = (value) => String(value).replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
const date = (day) => new Date(day).toLocaleDateString("en-GB");

function onTyping(input, work) {
  let timer;
  input.oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => work(input.value), 200);
  };
}

function picker(name, search, chosen) {
  const [input, list] = [find(`#${name}`), find(`#${name} + ul`)];
  onTyping(input, async (words) => {
    const found = (await search(words)).slice(0, 6);
    list.innerHTML = found.map((each) => `<li role="option">${safe(each.title ?? each.name)}`).join("");
    list.onclick = ({ target }) => {
      chosen[name] = found[[...list.children].indexOf(target)].id;
      [input.value, list.innerHTML] = [target.textContent, ""];
    };
  });
}

function drawSome(box, lines, count = 8) {
  box.innerHTML = `<ul>${lines.slice(0, count).join("")}</ul>${lines.length > count ? "<button>Load more</button>" : ""}`;
  if (lines.length > count) box.lastChild.onclick = () => drawSome(box, lines, count + 8);
}

const VIEWS = {
  async desk(main) {
    main.innerHTML = `<section><h2>Lend a book</h2><input id="book" placeholder="Search by title or author"><ul></ul>
      <input id="member" placeholder="Search members"><ul></ul><button id="lend">Check out</button></section>
      <section><h2>Out now</h2><div id="out"></div></section>`;
    const chosen = {};
    picker("book", (words) => ask("books", words), chosen);
    picker(
      "member",
      async (words) => (await ask("members")).filter(({ name }) => name.includes(words)),
      chosen,
    );
    find("#lend").onclick = async () => {
      find("output").value = chosen.book && chosen.member ? await ask("lend", chosen) : "Choose both.";
    };
    const line = ({ id, book, who }) =>
      `<li>${safe(book?.title)} — ${safe(who)} <button value="${id}" aria-label="Check in ${safe(book?.title)}">↩</button>`;
    drawSome(find("#out"), (await ask("loans")).map(line));
    find("#out").onclick = async ({ target: { value } }) => {
      if (value && confirm("Is it back?")) find("output").value = await ask("takeBack", { loan: value });
    };
  },
  catalogue(main) {
    main.innerHTML = '<h2>Catalogue</h2><label>Search <input></label><div id="found"></div>';
    const line = ({ title, author, isOut }) =>
      `<li><b>${safe(title)}</b> ${safe(author)} <i>${isOut ? "Out" : "In"}</i>`;
    onTyping(find("input"), async (words) => drawSome(find("#found"), (await ask("books", words)).map(line)));
  },
  join(main) {
    main.innerHTML = `<form><label>First name <input name="first"></label> <label>Last name <input name="last"></label>
      <label>Email <input name="email"></label><button>Register</button></form>`;
    find("form").onsubmit = async (event) => {
      event.preventDefault();
      const { first, last, email } = Object.fromEntries(new FormData(event.target));
      find("output").value = await ask("signUp", { name: `${first} ${last}`, email });
    };
  },
  async overdue(main) {
    const groups = Object.entries(Object.groupBy(await ask("loans", "overdue"), ({ who }) => who));
    const line = ({ book, dueOn }) => `<li>${safe(book?.title)}, due ${date(dueOn)}`;
    main.innerHTML = `<h2>Books to chase</h2>${groups
      .map(([who, loans]) => `<section><h3>${safe(who)}</h3><ul>${loans.map(line).join("")}</ul></section>`)
      .join("")}`;
  },
};

const draw = () => VIEWS[location.hash.slice(1) || "desk"](find("main"));
addEventListener("hashchange", draw);
await draw();
