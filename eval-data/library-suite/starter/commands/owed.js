import { pounds } from "../money.js";

export default async function owed({ shelfmark, args: [id], print }) {
  const { name, owes } = await shelfmark.v1.members.get(id);
  print(`${name} owes ${pounds(Math.round(owes * 100))}`);
}
