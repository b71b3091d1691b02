import type { Judged } from "../../score/experiment/judge.ts";
import { byTask } from "../../score/experiment/tallies.ts";

/**
 * Whether two sets of attempts are the same ones under another path. Equal statuses can come about twice, which gives
 * `alike`. Equal start times cannot, nor can token counts that vary from attempt to attempt.
 */
export function likeness(one: readonly Judged[], other: readonly Judged[]): "same" | "alike" | "different" {
  const key = ({ row: { task, attempt, status, tokens, startedAt } }: Judged): string =>
    JSON.stringify([task, attempt, status, tokens, startedAt]);
  const [fewer, more] = one.length <= other.length ? [one, other] : [other, one];
  const known = new Set(more.map(key));
  const shared = fewer.filter((attempt) => known.has(key(attempt)));
  if (shared.some(({ row }) => row.startedAt !== undefined)) return "same";
  if (shared.length === 0 || shared.length < fewer.length) return "different";
  const varied = [...byTask(shared).values()].some(
    (attempts) => new Set(attempts.flatMap(({ row }) => row.tokens ?? [])).size > 2,
  );
  return varied ? "same" : fewer.length === more.length ? "alike" : "different";
}
