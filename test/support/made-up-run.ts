import { examine } from "../../src/findings/observed.ts";
import { scoreEvidence } from "../../src/findings/score-trials.ts";
import { historyOf } from "../../src/score/history.ts";
import { stepMaker } from "../../src/score/iterations/step.ts";
import { vocabularyOf } from "../../src/score/iterations/vocabulary.ts";
import { figuresOf, splitByArm } from "../../src/score/log-tally.ts";
import { wordedScores } from "../../src/show/score-result.ts";

/** Tool calls. Each may list the `events` that the sandbox logged while it ran. */
export const sh = (input, output = "", exitCode = 0, ...events) => ({
  ...{ kind: "shell", tool: "Bash", input, output, exitCode, events },
  result: exitCode === 0 ? "ok" : "failed",
});
export const edit = (input = "app.js", result = "ok") => ({
  kind: "edit",
  tool: "Edit",
  input,
  output: "",
  result,
});

/** Log events. */
export const api = (method, status = 200, error = undefined, more = {}) => ({
  evt: "api_request",
  method,
  status,
  error,
  ...more,
});
export const docs = (path, status = 200, format = "html", more = {}) => ({
  evt: "docs_request",
  mode: "html",
  path,
  format,
  status,
  ...more,
});

/** Each call takes a second and costs 100 tokens. Options: `timed`, `log`, `transcript`, and any other evidence. */
export function evidenceOf(
  calls,
  { timed = true, log = true, transcript = true, trial = "t", ...more } = {},
) {
  const { tallies, add } = splitByArm(trial);
  add({ evt: "start", mode: "html" });
  for (const [index, call] of calls.entries())
    for (const [order, event] of (call.events ?? []).entries())
      add({ ...event, ts: index * 1000 + 100 + order });
  const history = log ? historyOf(tallies[0].events) : null;
  const keep = stepMaker(vocabularyOf(history ?? [], more.coverage));
  const kept = calls.map((call, index) => ({
    spent: 100 * (index + 1),
    kept: keep({
      ...{
        id: `c${index + 1}`,
        place: { file: "t.jsonl", line: index + 1, step: null },
        exitCode: null,
        cutShort: false,
      },
      ...{ startedAt: timed ? index * 1000 : null, endedAt: timed ? index * 1000 + 900 : null },
      ...call,
    }),
  }));
  const run = {
    files: [],
    tokens: null,
    startedAt: null,
    endedAt: null,
    durationMs: null,
    cutOff: false,
    callsKnown: !more.hidesExitCodes,
    spentExact: true,
    calls: kept,
    lastMessages: more.said ? [more.said] : [],
  };
  return {
    name: trial,
    trial,
    log: figuresOf(tallies[0], false),
    history,
    transcript: transcript ? run : undefined,
    warnings: [],
    ...more,
  };
}

const examined = (evidence) => ({ ...evidence, examined: evidence.docs && examine(evidence) });
export const scoreOf = (...trials) => wordedScores(scoreEvidence(trials.map(examined))).result;
export const rowOf = (calls, options) => scoreOf(evidenceOf(calls, options)).rows[0];
