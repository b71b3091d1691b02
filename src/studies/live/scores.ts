import { usageError } from "../../system/error.ts";
import { count } from "../../system/text/plural.ts";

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
