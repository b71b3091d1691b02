import { expect, test } from "bun:test";
import { among, experiment, rows } from "./support/attempts.ts";

const MODES = { html: "html", full: "full", none: "none" };

function results(byArm, { more, log } = {}) {
  const attempts = Object.entries(byArm).flatMap(([arm, tasks]) =>
    rows(arm, tasks, (row, at) => ({
      ...more?.(row, at),
      ...(log && { log: `trials/${arm}-${row.task}-${row.attempt}.log` }),
    })),
  );
  const arms = Object.keys(byArm).map((name) => ({ name, mode: MODES[name], env: {} }));
  const logs = log ? attempts.map((row) => [`out/${row.log}`, log(row)]) : [];
  return {
    ...experiment("out", attempts, { inputs: { kind: "scenario", arms } }),
    ...Object.fromEntries(logs),
  };
}

test("the report says of each task whether it tells anything", async () => {
  const files = results({
    html: { easy: "PP", needs: "PP", hard: "FF", mixed: "PF", open: "PU", doubt: "PP" },
    none: { easy: "PF", needs: "FF", hard: "FF", mixed: "FF", open: "FF", doubt: "FU" },
  });
  const { tasks } = (await among(files, "report", "out", "--json")).json();
  expect(Object.fromEntries(tasks.map(({ task, tells }) => [task, tells]))).toEqual({
    ...{ easy: "passed_without_docs", needs: "needs_docs", hard: "failed_by_all" },
    ...{ mixed: "varies", open: "unknown", doubt: "unknown" },
  });
  const { stdout } = await among(files, "report", "out");
  expect(stdout).toMatch(/easy +2 of 2 +1 of 2 +passed with no docs/);
  expect(stdout).toMatch(/hard +0 of 2 +0 of 2 +failed by every arm/);
  expect(stdout).not.toMatch(/^Effort/m);
});

test("where all pass it leads with effort, and the last sentence names what is more than chance", async () => {
  const event = (fields) => `${JSON.stringify(fields)}\n`;
  const log = ({ arm, attempt }) =>
    event({
      evt: "docs_request",
      mode: arm,
      path: "/docs/a",
      format: "html",
      status: attempt === 1 ? 404 : 200,
    }) +
    event({ evt: "api_request", method: "list", status: 400 }).repeat(arm === "html" ? 3 : 0) +
    event({ evt: "api_request", method: "list", status: 200 });
  const always = { a: "PPPP", b: "PPPP" };
  const files = results(
    { html: always, full: always },
    { log, more: (_, at) => ({ tokens: 1000 + at, agentMs: 60_000 + at }) },
  );
  const { stdout } = await among(files, "report", "out");
  expect(stdout).toMatch(/^Effort\n[\s\S]*?Wrong calls +3 every time +0 every time[\s\S]*^Reliability/m);
  expect(stdout).toMatch(/a +4 of 4 +4 of 4 +passed by every arm/);
  expect(stdout).toMatch(/always passed\n.*\n +a +html +1,002 +1m.* +3 +0\.3/);
  expect(stdout).toMatch(/; an attempt in full took 3 fewer wrong calls[;.]/);
});
