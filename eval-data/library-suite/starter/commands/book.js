import { pounds } from "../money.js";

export default async function book({ shelfmark, args: [id], print }) {
  const { title, replacementCost } = await shelfmark.books.get(id);
  print(`${title} (${pounds(replacementCost)} to replace)`);
}
