import { appendFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { ScoreResult } from "../../src/show/score-result.ts";
import { type Bench, BINARY, median, repeat } from "./measure.ts";

const MILLION = 1_000_000;
const PATHS = [
  "index",
  "quickstart",
  "authentication",
  "lifecycle",
  "webhooks",
  "errors",
  "api-reference",
].map((name) => `/docs/${name}`);
const DOCS = `grep '"evt":"docs_request"' bench.log`;
/** Pages by count, dead ends by count, and the two totals. */
const PIPELINES = [
  `${DOCS} | jq -r .path | sort | uniq -c | sort -rn >/dev/null`,
  `${DOCS} | jq -r 'select(.status == 404) | .path' | sort | uniq -c | sort -rn >/dev/null`,
  `${DOCS} | jq -c . | wc -l`,
  `${DOCS} | jq -c 'select(.status == 404)' | wc -l`,
];

function line(index: number): string {
  const ts = 1_780_000_000_000 + index;
  if (index % 5 === 0)
    return JSON.stringify({ evt: "api_request", method: "repairer.jobs.get", status: 200, ts });
  const dead = index % 9 === 0;
  const [path, format, status] = dead
    ? ["/llms.txt", "llms", 404]
    : [PATHS[index % PATHS.length], "html", 200];
  return JSON.stringify({ evt: "docs_request", mode: "html", path, accept: "text/html", format, status, ts });
}

export const benchScore: Bench = async (cwd) => {
  const log = join(cwd, "bench.log");
  const write = (lines: number): void => {
    rmSync(log, { force: true });
    const block = `${Array.from({ length: 10_000 }, (_, index) => line(index)).join("\n")}\n`;
    for (let written = 0; written < lines; written += 10_000) appendFileSync(log, block);
  };
  const run = async (argv: string[]): Promise<{ ms: number; megabytes: number; output: string }> => {
    const began = performance.now();
    const child = Bun.spawn(argv, { cwd, stderr: "inherit" });
    const [output, code] = await Promise.all([child.stdout.text(), child.exited]);
    if (code !== 0) throw new Error(`${argv.join(" ")} failed`);
    return {
      ms: performance.now() - began,
      megabytes: (child.resourceUsage()?.maxRSS ?? Number.NaN) / 1e6,
      output,
    };
  };
  const score = (): ReturnType<typeof run> => run([BINARY, "score", "bench.log", "--json"]);

  write(MILLION);
  const runs = await repeat(5, score);
  const usual = await run(["sh", "-c", PIPELINES.join(" && ")]);
  const docs = (JSON.parse(runs[0]?.output ?? "") as ScoreResult).rows[0]?.docs;
  if (usual.output.trim().split(/\s+/).join() !== `${docs?.fetches},${docs?.deadEnds}`)
    throw new Error("score and jq disagree");
  write(10 * MILLION);
  const large = await score();

  const ms = median(runs.map((each) => each.ms));
  const megabytes = Math.max(...runs.map((each) => each.megabytes));
  const jq = (await run(["jq", "--version"])).output.trim();
  return [
    { what: "score, 1M lines", value: `${ms.toFixed(0)} ms` },
    { what: `grep and ${jq}`, value: `${usual.ms.toFixed(0)} ms` },
    { what: "ratio", value: `${(usual.ms / ms).toFixed(1)}x`, target: "50x", met: usual.ms / ms >= 50 },
    {
      what: "peak memory, 1M lines",
      value: `${megabytes.toFixed(0)} MB`,
      target: "under 150",
      met: megabytes < 150,
    },
    {
      what: "peak memory, 10M lines",
      value: `${large.megabytes.toFixed(0)} MB`,
      target: "under 150",
      met: large.megabytes < 150,
    },
  ];
};
