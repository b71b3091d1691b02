import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

export default async function charge({ shelfmark, print }) {
  const lines = (await text(process.stdin)).split(/\r?\n/).filter(Boolean);
  for (const [id, amount, ...note] of lines.map((line) => line.split(","))) {
    const body = { amount: Math.round(amount * 100), note: note.join(",") };
    const headers = { "Idempotency-Key": crypto.randomUUID() };
    await withRetries(() => shelfmark.members.charge(id, body, { headers }));
  }
  print(`Posted ${lines.length} charges`);
}

async function withRetries(send, triesLeft = 8) {
  try {
    return await send();
  } catch (error) {
    if (triesLeft === 0 || ![429, 504].includes(error.status)) throw error;
    await sleep(1000 * Number(error.headers.get("retry-after")));
    return withRetries(send, triesLeft - 1);
  }
}
