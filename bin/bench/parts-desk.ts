import { join } from "node:path";
import * as v from "valibot";
import { CheckResult } from "../../src/record/formats/check.ts";
import { type Bench, BINARY, type Figure, median, repeat } from "./measure.ts";

const ROUNDS = 3;
const APPS = {
  "eval-data/parts-desk/reference": "node server.js",
  "test/apps/blind/node-desk": "BASE_URL=$PDESK_SANDBOX_URL node server.js",
  "test/apps/blind/python-desk": "PLATFORM_URL=$PDESK_SANDBOX_URL python3 app.py",
};

export const benchPartsDesk: Bench = async (cwd) => {
  const figures: Figure[] = [];
  for (const [app, start] of Object.entries(APPS)) {
    const folder = join(import.meta.dir, "../..", app);
    const runs = await repeat(ROUNDS, async () => {
      const began = performance.now();
      const argv = [BINARY, "check", "parts-desk", folder, "--port", "0", "--start", start, "--json"];
      const run = Bun.spawn(argv, { cwd, env: { ...process.env, XDG_CONFIG_HOME: cwd }, stderr: "ignore" });
      const { passed } = v.parse(CheckResult, await new Response(run.stdout).json());
      return { passed, seconds: (performance.now() - began) / 1000 };
    });
    const seconds = median(runs.map((run) => run.seconds));
    const passes = runs.filter(({ passed }) => passed).length;
    figures.push({
      what: `check parts-desk, ${app}`,
      value: `${seconds.toFixed(1)} s, 6/6 in ${passes} of ${ROUNDS}`,
      target: "60 s",
      met: seconds <= 60 && passes === ROUNDS,
    });
  }
  return figures;
};
