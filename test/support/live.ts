import { readFileSync } from "node:fs";
import { join } from "node:path";
import { folder, pdesk } from "./pdesk.ts";

export const OWN_SYSTEM = ["--subject", `${process.execPath} ${join(import.meta.dir, "own-system.ts")}`];
export const MARKET_AGENT = `${process.execPath} ${join(import.meta.dir, "market-agent.ts")}`;
const ACCOUNTS = "Company;City;Notes\r\nFenwick Axle;Springfield;Mentioned a new plant in Ohio\r\n";

/** A folder with these questions, by id. The last is the control, and the one before it is the lift question. */
export function liveRun(asks, who, env, more = {}) {
  const questions = Object.entries(asks).map(([id, ask], index, { length }) => ({
    ...{ id, ask },
    lift: index === length - 2,
    control: index === length - 1,
  }));
  const cwd = folder({
    "q.yaml": JSON.stringify({ warehouse: "accounts.csv", questions, ...more }),
    "accounts.csv": ACCOUNTS,
  });
  const options = { cwd, env: { HOME: folder(), ...env } };
  const args = ["live", "q.yaml", ...who];
  const step = (...flags) => pdesk([...args, ...flags], options);
  const files = () => [...new Bun.Glob("q.live/**").scanSync(cwd)].map((file) => join(cwd, file));
  const pathOf = (name) => files().find((file) => file.endsWith(`/${name}`));
  return {
    ...{ cwd, args, options, step, files, pathOf },
    capture: (label) => JSON.parse(readFileSync(pathOf(`${label}.capture.json`), "utf8")),
    asked: () => readFileSync(join(cwd, "asked.txt"), "utf8").trim().split("\n"),
    /** Scores each answer as `marks` says, or else 8 with every candidate useful, and gives the last result. */
    async finish(marks = {}) {
      let result = await step("--json");
      while (result.stdout && result.json().state === "awaiting score") {
        const { label } = result.json().capture;
        const [usefulness, useful] = marks[label] ?? [8, "all"];
        result = await step("--json", "--score", `${label}=${usefulness}`, "--useful", useful);
      }
      if (!result.stdout) throw new Error(result.stderr);
      return result;
    },
  };
}
