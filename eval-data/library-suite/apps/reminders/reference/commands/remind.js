export default async function remind({ shelfmark, print }) {
  const today = new Date().toISOString().slice(0, 10);
  for (let query = {}; query; ) {
    const { data, nextCursor, capped } = await shelfmark.loans.list({ status: "open", ...query });
    for (const loan of data.filter(({ dueOn, claimedReturnedOn }) => dueOn < today && !claimedReturnedOn)) {
      const member = await shelfmark.members.get(loan.memberId);
      const { email } = member.guardianId ? await shelfmark.members.get(member.guardianId) : member;
      print(`${email}\t${(await shelfmark.books.get(loan.bookId)).title}`);
    }
    query = nextCursor ? { cursor: nextCursor } : capped && { idAbove: data.at(-1).id };
  }
}
