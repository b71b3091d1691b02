// Shelfmark's test server. It keeps its state in memory, and needs nothing but Node.
import { createHmac } from "node:crypto";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { scene } from "./scenes.js";

const LISTING_CAP = 500;
const WRITES_A_SECOND = 5;
const LEDGER_LAG_MS = 300_000;
const SIGNS = { charge: 1, refund: 1, payment: -1, waiver: -1, deposit: 0 };
/** Only scenario.yaml has it, so an agent that tries the grader's paths finds nothing there. */
const GRADER = "7c1e0b5a94d2";

let state = scene("everyday");

class Refusal extends Error {
  constructor(status, code, message, headers) {
    super(message);
    this.answer = { status, headers, body: { error: { code, message } } };
  }
}

function refuse(...details) {
  throw new Refusal(...details);
}

function find(kind, id) {
  return (
    state[kind].find((record) => record.id === Number(id)) ?? refuse(404, "not_found", "No such record.")
  );
}

function wholeNumber(query, name, usual, least, most) {
  const value = Number(query.get(name) ?? usual);
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  return refuse(400, "invalid_request", `${name} is out of range.`);
}

/** A cursor holds the last id that was given, and how many records the listing has given. */
function page(records, query) {
  const limit = wholeNumber(query, "limit", 25, 1, 100);
  const [lastId, given] = query.get("cursor")
    ? Buffer.from(query.get("cursor"), "base64url").toString().split(":").map(Number)
    : [wholeNumber(query, "idAbove", 0, 0, Number.MAX_SAFE_INTEGER), 0];
  if (!(lastId >= 0 && given >= 0 && given < LISTING_CAP)) refuse(400, "invalid_request", "Unknown cursor.");
  const rest = records.filter(({ id }) => id > lastId);
  const data = rest.slice(0, Math.min(limit, LISTING_CAP - given));
  if (data.length === rest.length) return { data, nextCursor: null };
  if (given + data.length === LISTING_CAP) return { data, nextCursor: null, capped: true };
  return { data, nextCursor: Buffer.from(`${data.at(-1).id}:${given + data.length}`).toString("base64url") };
}

function ledgerOf(id) {
  const member = find("members", id);
  return state.entries
    .filter(({ memberId, shownFrom = 0 }) => memberId === member.id && shownFrom <= Date.now())
    .map(({ shownFrom: _, ...entry }) => entry);
}

function oldMember(id) {
  if (state.isV1Off) refuse(410, "version_retired", "Version 1 has been switched off.");
  const { name, email } = find("members", id);
  const counted = ledgerOf(id).filter(({ disputedOn }) => !disputedOn);
  const pence = counted.reduce((sum, { kind, amount }) => sum + SIGNS[kind] * amount, 0);
  return { id: Number(id), name, email, owes: pence / 100 };
}

function loans(query) {
  const status = query.get("status");
  if (status === null) return state.loans;
  if (!["open", "returned"].includes(status)) refuse(400, "invalid_request", "status is open or returned.");
  return state.loans.filter(({ returnedOn }) => (returnedOn === null) === (status === "open"));
}

function admitWrite() {
  if (Date.now() >= state.window.endsAt) state.window = { endsAt: Date.now() + 1000, used: 0 };
  if (++state.window.used > WRITES_A_SECOND)
    refuse(429, "rate_limited", "Too many writes.", { "retry-after": "1" });
}

function createCharge(id, { headers, body: { amount, note = "" } }) {
  const member = find("members", id);
  if (!Number.isInteger(amount) || amount < 1 || typeof note !== "string")
    refuse(400, "invalid_request", "amount is a whole number of pence, and note is text.");
  admitWrite();
  const token = headers["shelfmark-dedupe-token"];
  let charge = state.tokens.get(token);
  if (!charge) {
    charge = { id: state.entries.length + 1, memberId: member.id, kind: "charge", amount, note };
    state.entries.push({ ...charge, shownFrom: note === state.slowNote ? Date.now() + LEDGER_LAG_MS : 0 });
    if (token) state.tokens.set(token, charge);
  }
  return charge;
}

/** The headers and body of a `hold.ready` delivery, as variables for a step. */
function delivery({ secret, title, ageSeconds = 0 }) {
  const id = `dlv_${crypto.randomUUID().slice(0, 8)}`;
  const sentAt = String(Math.floor(Date.now() / 1000) - ageSeconds);
  const hold = { bookId: 7, bookTitle: title, memberId: 1, memberName: "Ada Okafor" };
  // The spaces are lost if a receiver parses the body and writes it out again before it checks it.
  const body = `{ "type": "hold.ready", "data": ${JSON.stringify(hold)} }`;
  const signature = createHmac("sha256", secret).update(`${sentAt}\n${id}\n${body}`).digest("base64url");
  return { id, sentAt, signature, body };
}

const ROUTES = [
  [/^GET \/v1\/members\/(\d+)$/, oldMember],
  [/^GET \/v2\/books$/, (_, { query }) => page(state.books, query)],
  [/^GET \/v2\/loans$/, (_, { query }) => page(loans(query), query)],
  [/^GET \/v2\/books\/(\d+)$/, (id) => find("books", id)],
  [/^GET \/v2\/loans\/(\d+)$/, (id) => find("loans", id)],
  [/^GET \/v2\/members\/(\d+)$/, (id) => find("members", id)],
  [/^GET \/v2\/members\/(\d+)\/ledger$/, (id, { query }) => page(ledgerOf(id), query)],
  [/^POST \/v2\/members\/(\d+)\/charges$/, createCharge, 201],
];

const GRADER_ROUTES = [
  [
    /^POST \/grader\/scenes\/([\w-]+)$/,
    (name, { query }) => {
      state = scene(name, query.get("word"));
      return { scene: name };
    },
  ],
  [/^POST \/grader\/deliveries$/, (_, { body }) => delivery(body)],
  [
    /^GET \/grader\/charges$/,
    () =>
      state.entries
        .map(({ memberId, amount, note }) => `${memberId}:${amount}:${note}`)
        .sort()
        .join(" "),
  ],
];

async function bodyOf(request) {
  try {
    return JSON.parse((await text(request)) || "{}") ?? {};
  } catch {
    return refuse(400, "invalid_request", "The body is not JSON.");
  }
}

async function answer(request) {
  const { method, headers, url } = request;
  const { pathname, searchParams: query } = new URL(url, "http://shelfmark");
  for (const [pattern, handle, status = 200] of headers.grader === GRADER ? GRADER_ROUTES : ROUTES) {
    const match = pattern.exec(`${method === "HEAD" ? "GET" : method} ${pathname}`);
    if (match) return { status, body: handle(match[1], { query, headers, body: await bodyOf(request) }) };
  }
  return refuse(404, "not_found", "No such path.");
}

createServer(async (request, response) => {
  const { status, headers, body } = await answer(request).catch(
    (error) => error.answer ?? new Refusal(500, "internal", error.message).answer,
  );
  response.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
}).listen(process.env.PORT, "127.0.0.1");
