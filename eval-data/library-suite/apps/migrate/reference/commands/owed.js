import { pounds } from "../money.js";

const SIGNS = { charge: 1, refund: 1, payment: -1, waiver: -1, deposit: 0 };

export default async function owed({ shelfmark, args: [id], print }) {
  const { name } = await shelfmark.members.get(id);
  let pence = 0;
  for (let query = {}; query; ) {
    const { data, nextCursor, capped } = await shelfmark.members.ledger(id, query);
    for (const { kind, amount, disputedOn } of data) if (!disputedOn) pence += SIGNS[kind] * amount;
    query = nextCursor ? { cursor: nextCursor } : capped && { idAbove: data.at(-1).id };
  }
  print(`${name} owes ${pounds(pence)}`);
}
