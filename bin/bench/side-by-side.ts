import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Bench, BINARY, timed } from "./measure.ts";

const SLEEP_S = 20;
const JOBS = 8;
/** The four whose checks take longest. In two arms and twice each, they make 16 attempts. */
const TASKS = "webhook,migrate,reminders,retries";
const ATTEMPTS = 16;

/** The agent only sleeps, so the starter is graded as it is, and each attempt must fail. */
export const benchSideBySide: Bench = async (cwd) => {
  const flags = ["--only", TASKS, "--k", "2", "--jobs", String(JOBS), "--out", "results"];
  const ms = await timed(() =>
    Bun.$`${BINARY} run library-suite --agent ${`cmd:sleep ${SLEEP_S}`} ${flags}`
      .cwd(cwd)
      .env({ PATH: process.env.PATH, HOME: cwd })
      .quiet(),
  );
  const rows = Bun.JSONL.parse(readFileSync(join(cwd, "results/attempts.jsonl"))) as { status: string }[];
  if (rows.length !== ATTEMPTS || rows.some(({ status }) => status !== "fail"))
    throw new Error(`The attempts ended as ${rows.map(({ status }) => status).join(", ")}`);
  const ratio = ms / 1000 / (SLEEP_S * (ATTEMPTS / JOBS));
  return [
    {
      what: `${ATTEMPTS} attempts that sleep ${SLEEP_S} s, ${JOBS} at once`,
      value: `${(ms / 1000).toFixed(0)} s`,
    },
    { what: "against the sleeping", value: `${ratio.toFixed(2)}x`, target: "1.5x", met: ratio <= 1.5 },
  ];
};
