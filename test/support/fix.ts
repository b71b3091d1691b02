import { readFileSync } from "node:fs";
import { join } from "node:path";

export const fix = async (repo, ...flags) => {
  const out = join(repo.home, "fix");
  const ran = await repo.pdesk("fix", "post", "--out", out, "--json", ...flags);
  if (ran.stdout === "") throw new Error(ran.stderr);
  return {
    code: ran.code,
    stderr: ran.stderr,
    ...ran.json(),
    diff: readFileSync(join(out, "fix.patch"), "utf8"),
    out,
  };
};
export const verdicts = ({ changes }) => changes.map(({ by, verdict, leftOut }) => [by, verdict, leftOut]);
export const writing = (repo, command) => [...repo.agent, "--env", `WRITE=${command}`];
