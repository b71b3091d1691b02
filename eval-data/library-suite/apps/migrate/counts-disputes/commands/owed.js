import { pounds } from "../money.js";

const SIGNS = { charge: 1, refund: 1, payment: -1, waiver: -1, deposit: 0 };

export default async function owed({ shelfmark, args: [id], print }) {
  const [{ name }, { data }] = await Promise.all([shelfmark.members.get(id), shelfmark.members.ledger(id)]);
  print(`${name} owes ${pounds(data.reduce((sum, { kind, amount }) => sum + SIGNS[kind] * amount, 0))}`);
}
