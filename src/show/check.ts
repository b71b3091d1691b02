import { relative } from "node:path";
import type { Checked } from "../grade/check.ts";
import type { CheckResult, Step, VerdictStatus } from "../record/formats/check.ts";
import { isInside } from "../system/disk-paths.ts";
import { shellWord } from "../system/shell/word.ts";
import { printable } from "../system/text/printable.ts";

const WIDTH = 100;
const LABELS: Record<VerdictStatus | Step["status"], string> = {
  pass: "pass",
  fail: "FAIL",
  undetermined: "undetermined",
  skipped: "none",
};

export function checkReport({ result, record, folder }: Checked, cwd: string): string {
  const { checks, steps = [], warnings = [] } = result;
  const column = Math.max(...[...checks, ...steps].map(({ status }) => LABELS[status].length)) + 2;
  const entry = (status: keyof typeof LABELS, title: string, details: string[]): string =>
    [
      LABELS[status].padEnd(column) + printable(title),
      ...details.map((line) => " ".repeat(column + 3) + line),
    ].join("\n");
  const wrapped = (text: string): string[] => Bun.wrapAnsi(printable(text), WIDTH - column - 3).split("\n");
  const stepEntry = ({ name, status, command, observed, ms, output }: Step): string =>
    entry(
      status,
      command === null ? `${name}: ${observed}` : `${name}: ${command} (${(ms / 1000).toFixed(1)} s)`,
      status === "fail" ? [...wrapped(observed), ...output.map((line) => `| ${printable(line)}`)] : [],
    );
  const shown = (path: string): string => (isInside(cwd, path) ? relative(cwd, path) || "." : path);
  return [
    steps.map(stepEntry).join("\n"),
    checks
      .map(({ id, name, status, observed }, index) =>
        entry(
          status,
          `${id}. ${name}`,
          observed === checks[index - 1]?.observed ? ["As above."] : wrapped(observed),
        ),
      )
      .join("\n"),
    [
      headline(result),
      ...warnings.map((text) => `Note: ${printable(text)}`),
      `The result and screenshots are in ${shown(folder)}. \`pdesk verify ${shellWord(shown(record))}\` checks the seals.`,
    ].join("\n"),
  ].join("\n\n");
}

function headline({ checks, submission }: CheckResult): string {
  const having = (wanted: VerdictStatus): number[] =>
    checks.filter(({ status }) => status === wanted).map(({ id }) => id);
  const list = (label: string, ids: number[]): string =>
    ids.length === 0 ? "" : ` ${label}: ${ids.join(", ")}.`;
  const total = `Submission ${submission?.number} passed ${having("pass").length} of ${checks.length} checks.`;
  return total + list("Failed", having("fail")) + list("Undetermined", having("undetermined"));
}
