import { usageError } from "../../system/error.ts";
import { nameList } from "../../system/text/name-list.ts";
import { count } from "../../system/text/plural.ts";
import type { PlacedAttempt } from "./attempts-file.ts";

/** Drops rows that repeat an earlier one, and refuses two different results for one attempt. */
export function distinctRows<Row extends PlacedAttempt>(
  all: readonly Row[],
  unnamedArm: string,
): { rows: Row[]; warnings: string[] } {
  const [results, voids] = [new Map<string, Row>(), new Set<string>()];
  const repeated: string[] = [];
  const rows = all.filter((row) => {
    const { task, arm = unnamedArm, attempt, status, startedAt } = row.attempt;
    const key = JSON.stringify([arm, task, attempt]);
    const result = results.get(key);
    if (status === "void") {
      // An attempt can be void twice in the same words, so equal rows are copies only with a further sign.
      const text = JSON.stringify(row.attempt);
      const copied = voids.has(text) && (result !== undefined || startedAt !== undefined);
      voids.add(text);
      if (!copied) return true;
    } else if (result === undefined) {
      results.set(key, row);
      return true;
    } else if (!Bun.deepEquals(result.attempt, row.attempt)) {
      throw usageError(
        "conflicting_attempts",
        `${row.place}: attempt ${attempt} of task "${task}" already has a different result, at ${result.place}.`,
        'Give each attempt its own number, name the "arm" of each, or keep separate runs in separate files.',
      );
    }
    repeated.push(row.place);
    return false;
  });
  const warning = `Not counted again: ${count(repeated.length, "row")} that an earlier row repeats (${nameList(repeated, 1)}).`;
  return { rows, warnings: [...(repeated.length > 0 ? [warning] : []), ...lookAlikes(rows)] };
}

function lookAlikes(rows: readonly PlacedAttempt[]): string[] {
  return (["task", "arm"] as const).flatMap((key) => {
    const names = new Set(rows.flatMap(({ attempt }) => attempt[key] ?? []));
    const alike = [...Map.groupBy(names, (name) => name.toLowerCase()).values()].filter(
      ({ length }) => length > 1,
    );
    return alike.length > 0
      ? [`These ${key}s differ only in letter case, and are counted apart: ${nameList(alike.flat())}.`]
      : [];
  });
}
