import { join } from "node:path";
import * as v from "valibot";
import { CheckResult } from "../../src/record/formats/check.ts";
import { type Bench, BINARY, median, repeat } from "./measure.ts";

const CONTROL = join(import.meta.dir, "../../eval-data/team-room/app");

export const benchTeamRoom: Bench = async (cwd) => {
  const rounds = await repeat(5, async () => {
    const began = performance.now();
    const env = { ...process.env, XDG_CONFIG_HOME: cwd };
    const check = Bun.spawn([BINARY, "check", "team-room", CONTROL, "--json"], {
      cwd,
      env,
      stderr: "ignore",
    });
    const [output, code] = await Promise.all([check.stdout.text(), check.exited]);
    const total = performance.now() - began;
    if (code !== 0) throw new Error(`The control did not pass: ${output}`);
    const { steps = [] } = v.parse(CheckResult, JSON.parse(output));
    const own = steps
      .filter(({ name }) => name === "install" || name === "build")
      .reduce((sum, { ms }) => sum + ms, 0);
    return { own, beyond: total - own };
  });
  const seconds = (ms: number): string => `${(ms / 1000).toFixed(1)} s`;
  const beyond = median(rounds.map((round) => round.beyond));
  return [
    { what: "the control's install and build", value: seconds(median(rounds.map(({ own }) => own))) },
    {
      what: "the rest of its check, with its own test",
      value: seconds(beyond),
      target: "10 s",
      met: beyond < 10_000,
    },
  ];
};
