export function sumOf<Item>(items: readonly Item[], value: (item: Item) => number): number {
  return Math.sumPrecise(items.map(value));
}

export function meanOf<Item>(items: readonly Item[], value: (item: Item) => number): number {
  return sumOf(items, value) / items.length;
}
