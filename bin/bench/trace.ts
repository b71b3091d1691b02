import { join } from "node:path";
import type { TraceResult } from "../../src/record/formats/trace.ts";
import type { AuditResult } from "../../src/show/audit/result.ts";
import { requirePlantedFaults, writeApiDocs } from "./api-docs.ts";
import { againstBaseline, baselineBinary, measureCommand, usageFigure } from "./baseline.ts";
import { type Bench, BINARY, repeat } from "./measure.ts";

const SIZE = { pages: 100, operations: 1500 };
/** The second fact is on no page, so a trace that looks for neither is wrong. */
const SCENARIO = `format: 1
name: acme
prompt: Build an app on the API at {url}.
docs: { folder: docs, openapi: docs/openapi.json }
outcomes:
  - { title: Creates one, pages: [part-1/page-1.mdx], facts: [Create one] }
  - { title: Archives one, pages: [part-2/page-2.mdx], facts: [Archive one] }
`;
const MISSING_FACTS = 1;

export async function writeLargeScenario(folder: string): Promise<void> {
  await writeApiDocs(join(folder, "docs"), SIZE);
  await Bun.write(join(folder, "scenario.yaml"), SCENARIO);
}

function checkTrace({ outcomes, pages, problems }: TraceResult): void {
  const reached = pages.filter(({ fromLlms, fromHtml }) => fromLlms && fromHtml).length;
  const passed = outcomes.map((outcome) => outcome.passed).join();
  if (reached < SIZE.pages + SIZE.operations || reached !== pages.length || passed !== "true,false")
    throw new Error(`trace reached ${reached} of ${pages.length} pages, and said: ${problems.join("; ")}`);
}

export const benchTrace: Bench = async (cwd) => {
  const old = await baselineBinary();
  await writeLargeScenario(cwd);
  const rounds = await repeat(3, async () => ({
    baseline: old ? await measureCommand([old, "trace", "."], cwd, checkTrace) : [],
    trace: await measureCommand([BINARY, "trace", "."], cwd, checkTrace),
    audit: await measureCommand<AuditResult>([BINARY, "audit", "."], cwd, (result) =>
      requirePlantedFaults(result, SIZE, MISSING_FACTS),
    ),
  }));
  const baseline = rounds.flatMap((round) => round.baseline);
  return (["trace", "audit"] as const).flatMap((command) => {
    const runs = rounds.map((round) => round[command]);
    return [
      usageFigure(`${command}, ${SIZE.operations} operations and ${SIZE.pages} written pages`, runs),
      againstBaseline("trace", runs, baseline),
    ];
  });
};
