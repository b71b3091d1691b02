import { type Judged, labelOf } from "./judge.ts";
import type { Remark } from "./report-format.ts";

/** Something that is true of some attempts, with their names. */
export interface Shared<Item> {
  item: Item;
  attempts: string[];
}

/** Each distinct item that any of the attempts has, once, the commonest first. */
export function sharedBy<Attempt, Item>(
  attempts: readonly Attempt[],
  itemsOf: (attempt: Attempt) => readonly Item[] | undefined,
  nameOf: (attempt: Attempt) => string,
): Shared<Item>[] {
  const all = new Map<string, Shared<Item>>();
  for (const attempt of attempts) {
    const items = itemsOf(attempt);
    if (!items?.length) continue;
    for (const [key, item] of new Map(items.map((each) => [JSON.stringify(each), each])))
      all.getOrInsert(key, { item, attempts: [] }).attempts.push(nameOf(attempt));
  }
  return [...all.values()].sort((a, b) => b.attempts.length - a.attempts.length);
}

/** The same for the texts that a row stores, such as its flags. */
export function remarksOf(
  attempts: readonly Judged[],
  textsOf: (attempt: Judged) => readonly string[] | undefined,
): Remark[] {
  return sharedBy(attempts, textsOf, labelOf).map(({ item, attempts }) => ({ text: item, attempts }));
}
