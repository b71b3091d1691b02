import { areShards, readRun } from "../record/runs/read-runs.ts";
import { compareRuns } from "../score/experiment/compare.ts";
import type { Both } from "../score/experiment/comparison-format.ts";
import type { JudgedRun } from "../score/experiment/run.ts";
import { comparisonAsJson } from "../show/experiment/json.ts";
import { comparisonAsMarkdown, comparisonForTerminal } from "../show/experiment/text.ts";
import { warningTexts } from "../show/experiment/warnings.ts";
import { refuseDiscovery } from "../studies/discovery/report.ts";
import { EXIT, usageError } from "../system/error.ts";
import { warn } from "../system/log.ts";
import { type Command, command, textFlag } from "./command.ts";
import { judgeRun } from "./judge-run.ts";
import { formatOf, print, printJson } from "./output.ts";
import { HTML_FLAG, publishPage } from "./publish-page.ts";

const compare = command({
  name: "compare",
  description: "The paired verdict on two arms, with its p-value and whether to promote the candidate",
  args: {
    results: {
      type: "positional",
      required: true,
      description: "A folder or attempts file that holds both arms, or else the base",
    },
    other: {
      type: "positional",
      required: false,
      description: "The candidate's folder or attempts file, or the other shards",
    },
    base: textFlag("arm", "The base's arm; by default the control"),
    candidate: textFlag("arm", "The candidate's arm; by default the other one"),
    repeat: textFlag("path", "A repeat run. After two paths it takes two, the base's first"),
    "require-promotion": { type: "boolean", description: "Exit 1 unless the candidate is promoted" },
    json: { type: "boolean", description: "Print JSON" },
    markdown: { type: "boolean", description: "Print Markdown" },
    html: HTML_FLAG,
  },
  variadic: true,
  repeatable: ["repeat"],
  examples: [
    "pdesk compare results",
    "pdesk compare results --base html --candidate full --repeat results-2",
    "pdesk compare base.jsonl candidate.jsonl --repeat base-2.jsonl candidate-2.jsonl",
  ],
  async run(args, all) {
    const format = formatOf(args, ["json", "markdown"]);
    const { base, candidate } = args;
    const repeatPaths = pathsOfRepeats(args._, all("repeat"));
    const first = await readPair(args._);
    const repeats: Both<JudgedRun>[] = [];
    for (const paths of repeatPaths) repeats.push(await readPair(paths));
    const result = compareRuns(first, repeats, { base, candidate });
    if (args.html !== undefined) {
      const { comparisonPage } = await import("../show/html/comparison-page.tsx");
      await publishPage(args.html, comparisonPage(result), [...args._, ...all("repeat")]);
    }
    for (const text of warningTexts(result.warnings)) warn(text);
    if (format === "json") printJson(comparisonAsJson(result));
    else print(format === "markdown" ? comparisonAsMarkdown(result) : comparisonForTerminal(result));
    const { promote, headline, unfinished } = result.comparison;
    if (args["require-promotion"] ? !promote : headline === "regressed") return EXIT.failed;
    // A gate must not pass on a run that stopped before it could find harm.
    return unfinished ? EXIT.environment : EXIT.done;
  },
});

export default { ...compare, run: (words) => compare.run(spreadRepeats(words)) } satisfies Command;

function isOneRun(paths: readonly string[]): boolean {
  return paths.length === 1 || areShards(paths);
}

/** The base's run and the candidate's, which are the same where the paths make one run. */
async function readPair(paths: readonly string[]): Promise<Both<JudgedRun>> {
  const isOne = isOneRun(paths);
  if (!isOne && paths.length > 2) {
    const problem = `${paths.length} paths were given, and they are not the shards of one run.`;
    throw usageError("usage", problem, "Give one path with both arms, or the base's and the candidate's.");
  }
  const base = await judgeRun(await readRun(isOne ? paths : paths.slice(0, 1)));
  const candidate = isOne ? base : await judgeRun(await readRun(paths.slice(1)));
  refuseDiscovery([base, candidate], "compared");
  return { base, candidate };
}

/** Each repeat has as many paths as the first run, except that the repeat of a sharded run may be one folder. */
function pathsOfRepeats(first: readonly string[], repeats: readonly string[]): string[][] {
  const isOne = isOneRun(first);
  const asShards = repeats.length >= first.length && areShards(repeats.slice(0, first.length));
  const width = isOne && !asShards ? 1 : first.length;
  if (repeats.length % width !== 0) {
    const remedy = "Give its base and its candidate, as in --repeat BASE2 CANDIDATE2.";
    throw usageError("usage", "With two paths to compare, a repeat needs two paths too.", remedy);
  }
  return Array.from({ length: repeats.length / width }, (_, at) =>
    repeats.slice(at * width, (at + 1) * width),
  );
}

/**
 * Lets `--repeat A B` stand for `--repeat A --repeat B`. Only once the runs to compare have been named, as before
 * that a word after the flag's value may be one of those.
 */
function spreadRepeats(words: readonly string[]): string[] {
  if (words[0]?.startsWith("-")) return [...words];
  let inList = false;
  return words.flatMap((word, index) => {
    if (word.startsWith("-")) inList = word === "--repeat" || word.startsWith("--repeat=");
    else if (inList && words[index - 1] !== "--repeat") return ["--repeat", word];
    return word;
  });
}
