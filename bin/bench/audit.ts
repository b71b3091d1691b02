import type { AuditResult } from "../../src/show/audit/result.ts";
import { requirePlantedFaults, writeApiDocs } from "./api-docs.ts";
import { type Bench, BINARY, median, repeat } from "./measure.ts";

const SIZE = { pages: 5000, operations: 1000 };

export const benchAudit: Bench = async (cwd) => {
  const bytes = await writeApiDocs(cwd, SIZE);
  const runs = await repeat(5, async () => {
    const began = performance.now();
    const run = Bun.spawnSync([BINARY, "audit", "--docs", ".", "--json"], { cwd });
    const seconds = (performance.now() - began) / 1000;
    const result: AuditResult = JSON.parse(run.stdout.toString());
    requirePlantedFaults(result, SIZE);
    return { seconds, checks: result.checks, usage: run.resourceUsage };
  });
  const seconds = median(runs.map((run) => run.seconds));
  const checked = runs[0]?.checks.flatMap((each) =>
    each.checked > 0 ? `${each.checked} ${each.check}` : [],
  );
  return [
    {
      what: `audit, ${SIZE.pages} pages (${(bytes / 1e6).toFixed(0)} MB) and ${SIZE.operations} operations`,
      value: `${seconds.toFixed(1)} s`,
      target: "5 s",
      met: seconds < 5,
    },
    {
      what: "its processor time",
      value: `${median(runs.map(({ usage }) => Number(usage.cpuTime.total) / 1e6)).toFixed(1)} s`,
    },
    { what: "checked", value: checked?.join(", ") ?? "" },
  ];
};
