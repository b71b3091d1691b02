import { usageError } from "../../system/error.ts";
import { count } from "../../system/text/plural.ts";
import type { LiveFolder } from "./folder.ts";
import type { AnswerScore, Capture } from "./format.ts";

export type GivenScore = Pick<AnswerScore, "usefulness" | "useful" | "note">;

/** A score as it was typed on the command line. */
export interface TypedScore {
  label: string;
  usefulness: string;
  useful: string | undefined;
  note: string | undefined;
}

/** Undefined where that very score is on record, so that a command that was cut off can be given again. */
export function readScore(
  typed: TypedScore,
  { captures, scores }: LiveFolder,
  waiting: Capture | undefined,
): GivenScore | undefined {
  const { label, note = null } = typed;
  const remedy = waiting ? `The answer that waits is ${waiting.label}.` : "Leave out --score to go on.";
  const capture = captures.find((each) => each.label === label && each.failure === null);
  if (!capture) throw usageError("not_asked", `There is no answer "${label}" to score.`, remedy);
  const { length } = capture.yield.candidates;
  if (typed.useful === undefined && length > 0)
    throw usageError("bad_score", "Missing --useful.", "Give the numbers of the useful candidates, or none.");
  const score = {
    usefulness: parseUsefulness(typed.usefulness),
    useful: parseUseful(typed.useful ?? "none", length),
  };
  const given = scores.find((each) => each.label === label);
  if (!given) return { ...score, note };
  if (given.usefulness === score.usefulness && Bun.deepEquals(given.useful, score.useful)) return undefined;
  throw usageError("scored", `${label} has been scored, and a score is sealed.`, remedy);
}

export function parseUsefulness(text: string): number {
  const score = Number(/^(\d+(?:[.,]\d+)?)(?: ?\/ ?10)?$/.exec(text.trim())?.[1]?.replace(",", "."));
  if (score >= 1 && score <= 10) return score;
  throw usageError("bad_score", `"${text}" is not a score.`, "Give a number from 1 to 10.");
}

/** `1,3`, `1 3`, `2-4`, `all` or `none`, as ranks among so many candidates. */
export function parseUseful(text: string, candidates: number): number[] {
  const ranks = Array.from({ length: candidates }, (_, index) => index + 1);
  const typed = text.trim().toLowerCase();
  if (typed === "all") return ranks;
  if (typed === "none" || typed === "0") return [];
  const spans = typed
    .replace(/\s*[-–]\s*/g, "-")
    .split(/[\s,;]+(?=\S)/)
    .map((span) => /^(\d+)(?:-(\d+))?$/.exec(span) ?? [])
    .map(([, from, to = from]) => ({ from: Number(from), to: Number(to) }));
  if (spans.every(({ from, to }) => from >= 1 && from <= to && to <= candidates))
    return ranks.filter((rank) => spans.some(({ from, to }) => from <= rank && rank <= to));
  throw usageError(
    "bad_score",
    `"${text}" does not pick from ${count(candidates, "candidate")}.`,
    "Give their numbers, as in 1,3 or 1-4, or all, or none.",
  );
}
