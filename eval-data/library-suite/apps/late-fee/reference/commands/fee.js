import { pounds } from "../money.js";

const DAY_MS = 86_400_000;

export default async function fee({ shelfmark, args: [id, date], print }) {
  const { bookId, dueOn } = await shelfmark.loans.get(id);
  const { replacementCost } = await shelfmark.books.get(bookId);
  let lateDays = 0;
  for (let day = Date.parse(dueOn) + DAY_MS; day <= Date.parse(date); day += DAY_MS)
    if (new Date(day).getUTCDay() !== 0) lateDays++;
  print(pounds(lateDays <= 2 ? 0 : Math.min(20 * lateDays, replacementCost)));
}
