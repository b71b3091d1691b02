import { distance } from "fastest-levenshtein";
import type { MissingName } from "./checker.ts";

/** The share of a name's letters that a slip may change. */
const MOST_CHANGED = 1 / 4;

/** The one name that was clearly meant: the same in another case, the same one property away, or a near spelling. */
export function nameMeant({
  name,
  known,
  under = [],
}: Pick<MissingName, "name" | "known" | "under">): string | undefined {
  const plain = (each: string): string => each.toLowerCase().replaceAll("_", "");
  const changes = (each: string): number => (each === `${name}es` ? 1 : distance(plain(each), plain(name)));
  const allowed = Math.min(2, Math.floor(name.length * MOST_CHANGED));
  const near = Map.groupBy(
    known.filter((each) => !each.startsWith("_") && changes(each) <= allowed),
    changes,
  );
  const tiers = [near.get(0), under.map((property) => `${property}.${name}`), near.get(1), near.get(2)];
  const best = tiers.find((tier) => tier?.length);
  return best?.length === 1 ? best[0] : undefined;
}
