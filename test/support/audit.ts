import { expect } from "bun:test";
import { folder, pdesk } from "./pdesk.ts";

/** Audits a new folder of files, by default the Markdown under docs/. `rows` has a short line for each finding. */
export async function audited(files, args = ["--docs", "docs"]) {
  const cwd = folder(files);
  const run = await pdesk(["audit", ...args, "--json"], { cwd });
  expect(run.code, run.stderr).toBeLessThan(2);
  const result = run.json();
  const rows = result.findings.map(({ status, kind, source, page, line, wrong, instead }) =>
    [status, kind, [source ?? page, line].filter(Boolean).join(":"), wrong, instead && `> ${instead}`]
      .filter(Boolean)
      .join(" "),
  );
  const counts = (name) => {
    const { checked, unchecked } = result.checks.find(({ check }) => check === name);
    return { checked, ...Object.fromEntries(unchecked.map(({ code, count }) => [code, count])) };
  };
  return { ...result, cwd, code: run.code, stderr: run.stderr, rows, counts };
}
