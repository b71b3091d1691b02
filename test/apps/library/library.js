// A front desk for the lending library. settings.json chooses its layout, and the slips that it makes.
import { readFileSync } from "node:fs";

export const { layout, faults } = JSON.parse(readFileSync("settings.json", "utf8"));
export const has = (fault) => faults.includes(fault);
export const day = (offset = 0) => new Date(Date.now() + offset * 864e5).toISOString().slice(0, 10);

async function call(path, method, fields) {
  const headers = has("no content type") && path === "/members" ? {} : { "Content-Type": "application/json" };
  const body = fields && JSON.stringify(fields);
  return (await fetch(`${process.env.PDESK_SANDBOX_URL}/v1${path}`, { method, headers, body })).json();
}

export const members = () => call("/members");
export const book = (id) => call(`/books/${id}`);

export async function books(words) {
  const query = has("unencoded") ? words : encodeURIComponent(words);
  const [found, open] = await Promise.all([
    call(`/books?q=${query}${has("first page of books") && words ? "&_page=1" : ""}`),
    call(has("returned is out") ? "/loans" : "/loans?returned=false"),
  ]);
  return found.map((each) => ({ ...each, isOut: open.some(({ bookId }) => bookId === each.id) }));
}

export async function loans(only) {
  const filter = only === "overdue" ? `&dueOn_lte=${day(has("due today") ? 0 : -1)}` : "";
  const open = only === "all" || (only === "overdue" && has("returned is late")) ? "" : "&returned=false";
  const page = only === "overdue" && has("first page of late") ? "&_page=1" : "";
  const found = await call(`/loans?_expand=book&_expand=member${open}${filter}${page}`);
  return found.map((loan) => ({
    ...loan,
    days: (Date.parse(day()) - Date.parse(loan.returnedOn ?? loan.dueOn)) / 864e5,
    isLate: !loan.returned && (has("badge today") ? loan.dueOn <= day() : loan.dueOn < day()),
    dueOn: has("lent as due") ? loan.lentOn : loan.dueOn,
    who: has("no member") && only === "overdue" ? `Member ${loan.memberId}` : loan.member?.name,
  }));
}

export async function signUp({ name, email }) {
  if (!has("only says so")) await call("/members", "POST", { name, email });
  if (has("signs up twice")) await call("/members", "POST", { name, email });
  return "Signed up.";
}

export async function lend({ book, member }) {
  const open = await call(`/loans?bookId=${book}${has("any loan blocks") ? "" : "&returned=false"}`);
  if (open.length > 0 && !has("trusts the page")) return "That book is out.";
  const id = has("text ids") ? String : Number;
  const dueOn = day(has("fortnight") ? 14 : 21);
  await call("/loans", "POST", {
    bookId: id(book),
    memberId: id(member),
    lentOn: day(),
    dueOn,
    returned: false,
  });
  return "Lent.";
}

export const NOT_OPEN = "That loan is not open.";

export async function takeBack({ loan }) {
  if (!(await loans()).some(({ id }) => id === Number(loan))) return NOT_OPEN;
  const fields = { returned: true, returnedOn: day(has("back yesterday") ? -1 : 0) };
  if (has("moves the due date")) fields.dueOn = day();
  await call(`/loans/${loan}`, has("put") ? "PUT" : "PATCH", fields);
  return "It is back.";
}
