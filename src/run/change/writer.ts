import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Edit, LeftOut } from "../../record/formats/change.ts";
import type { Fault } from "../../record/formats/fault.ts";
import type { MergedFinding } from "../../record/formats/finding.ts";
import { findingText } from "../../show/findings/section.ts";
import { wordedFinding } from "../../show/findings/worded.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { bytesAt } from "../../system/workspace-files.ts";
import type { Agent } from "../agents/agent.ts";
import type { Spending } from "./before-after.ts";
import { editsBetween, linesIn, type SourceFile } from "./edits.ts";
import brief from "./writer-brief.txt" with { type: "text" };

const TIME_LIMIT_MS = 10 * 60_000;
const ROOM_BYTES = 2 ** 20;

export interface Writing {
  agent: Agent;
  findings: readonly MergedFinding[];
  files: readonly SourceFile[];
  /** Where its transcript goes. */
  record: string;
  timeoutMs?: number;
  signal: AbortSignal;
}

export interface Written {
  edits: Edit[] | LeftOut;
  spending: Spending;
  /** What kept the agent from its work, such as a key that was refused. */
  fault?: Fault;
}

/** An agent mends the findings in a workspace that holds only their files. It has no sandbox, and no sight of the scenario. */
export async function writeEdits(writing: Writing): Promise<Written> {
  const { agent, findings, files, record, timeoutMs = TIME_LIMIT_MS, signal } = writing;
  await using scratch = scratchFolder();
  const workspace = join(scratch.path, "workspace");
  for (const { name, saved } of files) {
    mkdirSync(dirname(join(workspace, name)), { recursive: true });
    writeFileSync(join(workspace, name), saved);
  }
  const parts = {
    files: files.map(({ name }) => name).join(", "),
    findings: findings.map(told).join("\n\n"),
  };
  const prompt = brief.replace(/\{(files|findings)\}/g, (_, name: keyof typeof parts) => parts[name]);
  rmSync(record, { recursive: true, force: true });
  const run = await agent.run({ prompt, workspace, record, env: {}, timeoutMs, signal });
  const spending = {
    tokens: run.tokens?.total ?? null,
    costUsd: run.costUsd,
    isPartial: run.tokens?.lowerBound,
  };

  const written = files.map((file) => ({
    file,
    bytes: bytesAt(workspace, file.name, 4 * file.saved.length + ROOM_BYTES),
  }));
  if (run.fault || run.timedOut || written.some(({ bytes }) => !bytes))
    return { edits: { code: "writer_failed" }, spending, fault: run.fault };
  const edits = written.flatMap(({ file, bytes }) => (bytes ? editsBetween(file, linesIn(bytes)) : []));
  return { edits: edits.length > 0 ? edits : { code: "no_edit" }, spending };
}

/** A finding without what a grader said. An outcome's title and note tell what is checked, and how. */
function told(finding: MergedFinding): string {
  const evidence = finding.evidence.flatMap((each): MergedFinding["evidence"] => {
    if (each.by === "review" && each.code === "doc_gap") return [{ ...each, failure: "a failure" }];
    if (!("failure" in each) || typeof each.failure !== "object" || each.failure.code !== "outcome")
      return [each];
    return each.code === "page_needed" ? [] : [{ ...each, failure: undefined }];
  });
  const { place, fix, evidence: sentences } = findingText(wordedFinding({ ...finding, evidence }));
  const lines = [finding.quote !== null && `The line says: ${finding.quote}`, fix, ...sentences];
  return [`${place} (${finding.kind})`, ...lines.filter(Boolean)].join("\n  ");
}
