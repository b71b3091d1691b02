import { appendFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { ScoreResult } from "../../src/show/score-result.ts";
import { type Bench, BINARY, type Figure } from "./measure.ts";

const TOKENS_A_TURN = 110;
const LINE = 'src/server.ts(12,5): error TS2322: Type "string" is not assignable to type "number".\n';
const OUTPUT = LINE.repeat(230);

interface Shape {
  opening: string;
  turn(id: string, timestamp: string, output: string): string;
  closing: string;
}

const CLAUDE: Shape = {
  opening: "",
  turn(id, timestamp, output) {
    const use = { type: "tool_use", id, name: "Bash", input: { command: "npm run build" } };
    const usage = { input_tokens: 100, output_tokens: 10 };
    const result = { type: "tool_result", tool_use_id: id, content: output };
    return [
      { type: "assistant", sessionId: "s", timestamp, message: { id, content: [use], usage } },
      { type: "user", sessionId: "s", timestamp, message: { content: [result] } },
    ]
      .map((row) => `${JSON.stringify(row)}\n`)
      .join("");
  },
  closing: "",
};

function atif(indent: number): Shape {
  return {
    opening: '{"schema_version":"ATIF-v1.7","steps":[',
    turn(id, timestamp, content) {
      const step = {
        step_id: 1,
        source: "agent",
        timestamp,
        tool_calls: [{ tool_call_id: id, function_name: "bash", arguments: { command: "npm run build" } }],
        observation: { results: [{ source_call_id: id, content }] },
        metrics: { prompt_tokens: 100, completion_tokens: 10 },
      };
      return `${JSON.stringify(step, null, indent)},`;
    },
    closing: '{"step_id":2,"source":"system"}]}',
  };
}

/** The same number of calls with more text in each shows whether memory follows the text. */
const CASES: [string, Shape, number][] = [
  ["Claude Code lines", CLAUDE, 1],
  ["Claude Code lines", CLAUDE, 4],
  ["ATIF on one line", atif(0), 1],
  ["ATIF on one line", atif(0), 4],
  ["ATIF indented", atif(2), 1],
];
const TURNS = 10_000;

function write(file: string, shape: Shape, times: number): void {
  const output = OUTPUT.repeat(times);
  writeFileSync(file, shape.opening);
  for (let turn = 0; turn < TURNS; turn++) {
    appendFileSync(
      file,
      shape.turn(`call_${turn}`, new Date(1_780_000_000_000 + turn).toISOString(), output),
    );
  }
  appendFileSync(file, shape.closing);
}

export const benchTranscript: Bench = async (folder) => {
  const file = join(folder, "transcript");
  const figures: Figure[] = [];
  let previousPeak = 0;
  for (const [index, [name, , times]] of CASES.entries()) {
    // A child's peak starts at its parent's, so the writing has a process of its own.
    await Bun.spawn([process.execPath, import.meta.path, file, String(index)], { stderr: "inherit" }).exited;
    const began = performance.now();
    const child = Bun.spawn([BINARY, "score", "--transcript", file, "--json"], { stderr: "ignore" });
    const [answer] = await Promise.all([child.stdout.text(), child.exited]);
    const seconds = (performance.now() - began) / 1000;
    const tokens = (JSON.parse(answer) as ScoreResult).rows[0]?.tokens?.total;
    if (tokens !== TURNS * TOKENS_A_TURN) throw new Error(`${name} was misread: ${tokens} tokens`);
    const peak = (child.resourceUsage()?.maxRSS ?? Number.NaN) / 1e6;
    figures.push({
      what: `${name}, ${(statSync(file).size / 1e6).toFixed(0)} MB`,
      value: `${seconds.toFixed(1)} s, peak ${peak.toFixed(0)} MB`,
      ...(times > 1 && { target: "within 25% of the above", met: peak < 1.25 * previousPeak }),
    });
    previousPeak = peak;
    rmSync(file);
  }
  return figures;
};

if (import.meta.main) {
  const [file = "", index] = process.argv.slice(2);
  const toWrite = CASES[Number(index)];
  if (toWrite) write(file, toWrite[1], toWrite[2]);
}
