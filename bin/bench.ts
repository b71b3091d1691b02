import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { terminalTable } from "../src/show/table.ts";
import { benchApi } from "./bench/api.ts";
import { benchAudit } from "./bench/audit.ts";
import { benchCorpus } from "./bench/corpus.ts";
import { benchDelivery } from "./bench/delivery.ts";
import type { Bench } from "./bench/measure.ts";
import { benchPartsDesk } from "./bench/parts-desk.ts";
import { benchReport } from "./bench/report.ts";
import { benchRun } from "./bench/run.ts";
import { benchScore } from "./bench/score.ts";
import { benchSideBySide } from "./bench/side-by-side.ts";
import { benchStart } from "./bench/start.ts";
import { benchTeamRoom } from "./bench/team-room.ts";
import { benchTrace } from "./bench/trace.ts";
import { benchTranscript } from "./bench/transcript.ts";

const BENCHES: Record<string, Bench> = {
  score: benchScore,
  api: benchApi,
  start: benchStart,
  transcript: benchTranscript,
  corpus: benchCorpus,
  audit: benchAudit,
  trace: benchTrace,
  delivery: benchDelivery,
  "team-room": benchTeamRoom,
  "parts-desk": benchPartsDesk,
  run: benchRun,
  "side-by-side": benchSideBySide,
  report: benchReport,
};

const chosen = process.argv.slice(2);
console.log(`${cpus().length} cores (${cpus()[0]?.model}), Bun ${Bun.version}`);
for (const name of chosen.length > 0 ? chosen : Object.keys(BENCHES)) {
  const bench = BENCHES[name];
  if (!bench) throw new Error(`No bench is called ${name}. There are: ${Object.keys(BENCHES).join(", ")}`);
  const folder = mkdtempSync(join(tmpdir(), "pdesk-bench-"));
  using _cleanUp = { [Symbol.dispose]: () => rmSync(folder, { recursive: true, force: true }) };
  const rows = (await bench(folder)).map(({ what, value, target = "", met }) => [
    what,
    value,
    target,
    met === undefined ? "" : met ? "met" : "MISSED",
  ]);
  console.log(`\n${terminalTable([name, "Measured", "Target", ""], rows)}`);
}
