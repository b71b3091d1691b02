const BASE = `${process.env.PDESK_SANDBOX_URL ?? "http://127.0.0.1:8787"}/v1`;
const LOAN_DAYS = 21;
const PAGE_SIZE = 10;

async function call(method, path, fields) {
  const response = await fetch(BASE + path, {
    method,
    headers: { "Content-Type": "application/json" },
    body: fields && JSON.stringify(fields),
  });
  if (!response.ok) throw new Error(`The library system answered ${response.status}.`);
  return { found: await response.json(), total: Number(response.headers.get("X-Total-Count")) };
}

const get = async (path) => (await call("GET", path)).found;
const day = (offset = 0) => new Date(Date.now() + offset * 86_400_000).toISOString().slice(0, 10);

export async function searchBooks(words, page) {
  const query = new URLSearchParams({ q: words, _page: page, _limit: PAGE_SIZE });
  const { found, total } = await call("GET", `/books?${query}`);
  return { books: found, hasMore: page * PAGE_SIZE < total };
}

export const books = () => get("/books");
export const members = () => get("/members");
export const openLoans = () => get("/loans?returned=false&_expand=member&_expand=book");
export const overdueLoans = () =>
  get(`/loans?returned=false&dueOn_lte=${day(-1)}&_expand=member&_expand=book`);

export async function signUp(name, email) {
  await call("POST", "/members", { name, email });
  return `${name} is now a member.`;
}

export async function lend(bookId, memberId) {
  const open = await get(`/loans?bookId=${bookId}&returned=false`);
  if (open.length > 0) return "That book is out.";
  await call("POST", "/loans", { bookId, memberId, lentOn: day(), dueOn: day(LOAN_DAYS), returned: false });
  return `Lent until ${day(LOAN_DAYS)}.`;
}

export async function takeBack(loanId) {
  await call("PATCH", `/loans/${loanId}`, { returned: true, returnedOn: day() });
  return "The book is back.";
}
