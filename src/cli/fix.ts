import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scoreLogs } from "../findings/score-trials.ts";
import { FIX_FILES, type FixRequest, makeFix } from "../run/change/fix.ts";
import { isLog } from "../run/change/touched-tasks.ts";
import { withQuotesMasked, writeupAsMarkdown, writeupForTerminal } from "../show/change.ts";
import { fixResult, fixWriteup } from "../show/fix.ts";
import { EXIT } from "../system/error.ts";
import { progress } from "../system/log.ts";
import { shellWord } from "../system/shell/word.ts";
import { CHANGE_FLAGS, CHANGE_REPEATABLE, parseChangeFlags } from "./change-flags.ts";
import { command, misuseOf, textFlag } from "./command.ts";
import { unlessStopped } from "./interrupt.ts";
import { print, printJson } from "./output.ts";
import { readReport } from "./show-report.ts";

const misuse = misuseOf("fix");

export default command({
  name: "fix",
  description: "Turn findings into the smallest patch to the docs, and test it",
  args: {
    scenario: {
      type: "positional",
      required: true,
      description: "A folder with a scenario.yaml that has a docs.folder",
    },
    results: textFlag(
      "dir",
      "Results of `pdesk run`, or a trial's log, whose findings to mend too. May be repeated",
    ),
    out: textFlag("dir", "Where fix.patch and summary.md go. The same command reuses the attempts there"),
    apply: { type: "boolean", description: "Also make the changes in your files" },
    ...CHANGE_FLAGS,
  },
  repeatable: CHANGE_REPEATABLE,
  examples: [
    "pdesk fix ./my-api --out fix",
    "pdesk fix ./my-api --results results --agent claude --budget '$10' --out fix --apply",
  ],
  async run(args, all) {
    const { out, apply = false } = args;
    if (!out) throw misuse("Missing --out.");
    const request = parseChangeFlags("fix", args, all);
    const found = await findingsIn(request.results);
    const fix = await makeFix({ ...request, out, ...found, apply }).catch((error: unknown) => {
      throw unlessStopped(error, request.run.signal, "fix", "The same command goes on from there.");
    });

    const result = withQuotesMasked(fixResult(fix));
    const [writeup, summary] = [fixWriteup(result), join(out, FIX_FILES.summary)];
    writeFileSync(summary, `${writeupAsMarkdown(writeup)}\n`);
    if (args.json) printJson(result);
    else print((args.markdown ? writeupAsMarkdown : writeupForTerminal)(writeup));
    const hasPatch = fix.changes.some(({ leftOut }) => !leftOut);
    const next = fix.applied
      ? "The changes are in your files."
      : "Your files are unchanged: apply it with `patch -p1` in the docs folder.";
    if (hasPatch) progress(`Wrote ${fix.patch} and ${summary}. ${next}`);
    if (hasPatch && request.results.length > 0) progress(inReportText(fix.inReport, request.results));
    if (fix.obstacles.length > 0) return EXIT.environment;
    const isOpen = fix.changes.some(
      (change) =>
        change.findings.some(({ status }) => status === "confirmed") &&
        change.leftOut?.code !== "already_changed",
    );
    return isOpen && !hasPatch ? EXIT.failed : EXIT.done;
  },
});

function inReportText(isShown: boolean, results: readonly string[]): string {
  const page = `pdesk ${results.every(isLog) ? "score" : "report"} ${results.map(shellWord).join(" ")} --html report.html`;
  return isShown
    ? `\`${page}\` now shows each change beside its finding.`
    : "The report of those results will not show this patch. A trial keeps one only if its folder can be written, and the patch mends one of its findings in the docs as it had them.";
}

async function findingsIn(results: readonly string[]): Promise<Pick<FixRequest, "findings" | "trials">> {
  if (results.length === 0) return { findings: [], trials: [] };
  if (results.every(isLog)) {
    const { findings, trials } = await scoreLogs(results);
    return { findings, trials: trials.map(({ score }) => score) };
  }
  if (results.some(isLog)) throw misuse("--results takes either logs or results folders.");
  const { findings, withDocs } = await readReport(results);
  return { findings, trials: withDocs };
}
