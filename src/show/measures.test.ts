import { expect, test } from "bun:test";
import { rowOf } from "../../test/support/made-up-run.ts";
import { CONTRASTS, FIGURES } from "../score/measures.ts";
import { COLUMNS, howToFill } from "./measures.ts";

test("no two measures share a figure, a contrast or a CSV header", () => {
  const headers = COLUMNS.flatMap(({ csv, csvDetails }) => [csv, csvDetails].flatMap(Object.keys));
  for (const names of [FIGURES.map(({ key }) => key), CONTRASTS.map(({ contrast }) => contrast.key), headers])
    expect(names).toEqual([...new Set(names)]);
});

test("a transcript is asked for while any row lacks one, and not once all have one", () => {
  const bare = rowOf([], { transcript: false });
  const silent = { ...bare, transcripts: [{ file: "t.jsonl" }] };
  expect(howToFill([silent, bare])).toEqual(howToFill([bare]));
  expect(howToFill([bare]).join()).toContain(
    "Tokens, Iterations, Errors by cause: pass the agent's transcript",
  );
  expect(howToFill([silent]).join()).toContain("Wall time: the transcript has no times");
  expect(howToFill([silent]).join()).not.toContain("--transcript");
});

test("a transcript whose times miss the log is no clock, and the runner's stands in", () => {
  const { figure } = FIGURES.find(({ key }) => key === "agentMs");
  const time = { agentMs: 5, lowerBound: false };
  const attempt = (...warnings) => ({ row: { agentMs: 7300 }, score: { warnings } });
  const doubted = attempt({ code: "different_times" });
  expect(figure.exact(time, attempt())).toBe(5);
  expect([figure.exact(time, doubted), figure.alternative(time, doubted)]).toEqual([null, 7300]);
});
