import type { Inputs } from "../../record/formats/experiment.ts";
import type { RunSummary } from "../../record/formats/run-summary.ts";
import type { Run } from "../../record/runs/read-runs.ts";
import { asText } from "../../system/json.ts";
import { progressOf } from "./progress.ts";
import { remarksOf } from "./remarks.ts";

const LONGEST_SETTING = 120;

/** What was run, by which agent, and who judged it. */
export function summaryOf(run: Run): RunSummary {
  const { path, experiment } = run;
  const progress = progressOf(run);
  const rows = run.attempts.flatMap(({ score }) => score?.row ?? []);
  const models = rows.flatMap(({ transcripts }) => transcripts.flatMap((file) => file.models));
  const judges = run.attempts.flatMap(({ row, score }) => [
    ...(row.checks?.length || score?.row.sources.completion?.includes("check") ? ["pdesk's checks"] : []),
    ...(experiment?.environment.harbor && !row.checks?.length && /pass|fail/.test(row.status)
      ? ["the tasks' verifiers"]
      : []),
    ...(score?.row.sources.completion?.includes("review")
      ? [score.row.people.judged ?? "an unnamed reviewer"]
      : []),
  ]);
  return {
    path,
    experiment: experiment &&
      progress && {
        id: experiment.id,
        name: experiment.inputs.name,
        kind: experiment.inputs.kind,
        createdAt: experiment.createdAt,
        agent: agentText(experiment.inputs.agent),
        confinement: experiment.environment.harbor ? "harbor" : experiment.inputs.confinement,
        allow: experiment.inputs.allow ?? null,
        sharedUpstream: experiment.inputs.sharedUpstream ?? false,
        harbor: experiment.environment.harbor ?? undefined,
        ...progress,
        shards: run.shards,
      },
    models: [...new Set(models)],
    judges: [...new Set(judges)],
    refusedHosts: remarksOf(run.attempts, ({ row }) => row.refusedHosts).map(({ text, attempts }) => ({
      host: text,
      attempts: attempts.length,
    })),
  };
}

/** "claude 2.1 (model: opus)". A long setting, such as a whole script, is left to `experiment.json`. */
function agentText({ name, version, ...settings }: Inputs["agent"]): string {
  const shown = Object.entries(settings).flatMap(([key, value]) =>
    typeof value === "string" && value !== name && value.length <= LONGEST_SETTING ? `${key}: ${value}` : [],
  );
  return [asText(name), asText(version), shown.length > 0 && `(${shown.join(", ")})`]
    .filter(Boolean)
    .join(" ");
}
