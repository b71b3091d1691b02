export default async function remind({ shelfmark, print }) {
  const today = new Date().toISOString().slice(0, 10);
  for (let query = {}; query; ) {
    const { data, nextCursor, capped } = await shelfmark.loans.list({ status: "open", ...query });
    for (const loan of data.filter(({ dueOn }) => dueOn < today)) {
      const { email } = await shelfmark.members.get(loan.memberId);
      print(`${email}\t${(await shelfmark.books.get(loan.bookId)).title}`);
    }
    query = nextCursor ? { cursor: nextCursor } : capped && { idAbove: data.at(-1).id };
  }
}
