/** Items joined by any chain of links. Groups, and the items of each, keep the order in which they first came. */
export function groupsOf<Item>(items: readonly Item[], linked: (a: Item, b: Item) => boolean): Item[][] {
  const left = new Set(items);
  const groups: Item[][] = [];
  for (const first of left) {
    const group = new Set([first]);
    for (const member of group) {
      left.delete(member);
      for (const other of left) if (!group.has(other) && linked(member, other)) group.add(other);
    }
    groups.push(items.filter((item) => group.has(item)));
  }
  return groups;
}
