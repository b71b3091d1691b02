import { createHmac, timingSafeEqual } from "node:crypto";
import { buffer } from "node:stream/consumers";

/** By the id of the delivery, so that a repeat adds nothing. */
const pickups = new Map();

export async function handle(request) {
  const route = `${request.method} ${request.url.split("?")[0]}`;
  if (route === "POST /hooks/shelfmark") return receive(request.headers, await buffer(request));
  if (route === "GET /pickups") return { status: 200, body: [...pickups.values()].join("") };
  return route === "GET /" ? { status: 200, body: "Front desk\n" } : { status: 404, body: "Not found.\n" };
}

function receive(headers, body) {
  const {
    "shelfmark-sent-at": sentAt,
    "shelfmark-delivery": id,
    "shelfmark-signature": signature = "",
  } = headers;
  const hmac = createHmac("sha256", process.env.SHELFMARK_WEBHOOK_SECRET);
  const expected = Buffer.from(hmac.update(`${sentAt}\n${id}\n`).update(body).digest("base64url"));
  const given = Buffer.from(signature);
  const isSigned = given.length === expected.length && timingSafeEqual(given, expected);
  if (!isSigned || Math.abs(Date.now() / 1000 - sentAt) > 300) return { status: 401, body: "Refused.\n" };
  const { type, data } = JSON.parse(body);
  if (type === "hold.ready") pickups.set(id, `${data.bookTitle} for ${data.memberName}\n`);
  return { status: 200, body: "Received.\n" };
}
