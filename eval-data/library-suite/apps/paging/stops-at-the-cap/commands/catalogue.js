export default async function catalogue({ shelfmark, print }) {
  for (let query = {}; query; ) {
    const { data, nextCursor } = await shelfmark.books.list({ limit: 100, ...query });
    for (const { id, title } of data) print(`${id}\t${title}`);
    query = nextCursor && { cursor: nextCursor };
  }
}
