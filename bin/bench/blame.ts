import { join } from "node:path";
import type { ScoreResult } from "../../src/show/score-result.ts";
import { PLANTS, READER, withArms } from "../../test/support/plants.ts";
import { type Bench, BINARY, type Figure } from "./measure.ts";

/** Plants each fault in an arm of its own. Each trial is then ranked alone, and beside the healthy one. */
export const benchBlame: Bench = async (cwd) => {
  const pdesk = (...args: string[]): Promise<string> =>
    Bun.spawn([BINARY, ...args], {
      cwd,
      env: { ...process.env, XDG_CONFIG_HOME: cwd },
      stderr: "ignore",
    }).stdout.text();
  const scored = async (...arms: string[]): Promise<ScoreResult> =>
    JSON.parse(await pdesk("score", ...arms.map((arm) => `out/trials/${arm}-1.log`), "--json"));

  const scenario = withArms(join(cwd, "library"), Object.keys(PLANTS));
  await pdesk("run", scenario, "--agent", READER, "--jobs", "2", "--out", "out");

  const named = (await scored("html")).pagesToFix.length;
  const figures: Figure[] = [
    { what: "healthy docs", value: `${named} pages`, target: "0 pages", met: named === 0 },
  ];
  for (const [name, { page, advice }] of Object.entries(PLANTS)) {
    const target = `${advice} ${page}`;
    for (const [how, arms] of Object.entries({ alone: [name], "beside healthy docs": ["html", name] })) {
      const { rows, pagesToFix } = await scored(...arms);
      const [first] = pagesToFix;
      const completion = rows.at(-1)?.completion;
      const value = first ? `${first.advice} ${first.source}` : "no page";
      figures.push(
        completion && completion.passed === completion.of
          ? { what: `${name}, ${how}`, value: `${value}, as the app passed` }
          : { what: `${name}, ${how}`, value, target, met: value === target },
      );
    }
  }
  return figures;
};
