import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { EXIT, PdeskError, usageError } from "../../system/error.ts";
import { parseJson } from "../../system/json.ts";
import { captureOf } from "./capture.ts";
import type { LiveFolder } from "./folder.ts";
import type { Capture, LiveSummary, Observation, Score, Slot } from "./format.ts";
import { leaksOf, scrubbed } from "./leaks.ts";
import { type Bench, observe } from "./observe.ts";
import { parseUseful, parseUsefulness } from "./scores.ts";
import { firstPass, retryOf } from "./slots.ts";
import { summaryOf } from "./summary.ts";

export type Marks = Pick<Score, "usefulness" | "useful" | "note">;

export interface Sitting {
  /** A score as it was typed on the command line. */
  score?: { label: string; usefulness: string; useful: string | undefined; note: string | undefined };
  retry?: { label: string; reason: string | undefined };
  allowedHosts: string[];
  /** Shows an answer. It gives the person's marks, or nothing where there is nobody to ask. */
  present(capture: Capture): Promise<Marks | undefined>;
  onProgress(text: string): void;
}

export type Standing = { awaiting: Capture } | { summary: LiveSummary };

/** Goes on with the one pass until an answer waits for a score that cannot be had now, or all is done. */
export async function runRunbook(folder: LiveFolder, bench: Bench, sitting: Sitting): Promise<Standing> {
  const { sealed, captures, scores } = folder;
  const { redaction, signal, warehouse, provider } = bench;
  const { allowedHosts, onProgress } = sitting;
  const judge = async (observation: Observation): Promise<Capture> => {
    const judging = { kind: sealed.kind, warehouse, allowedHosts, standIn: provider?.localStandIn, signal };
    const capture = { ...scrubbed(await captureOf(observation, judging), redaction), ...observation.slot };
    await folder.addCapture(capture, observation);
    return capture;
  };
  const unscored = (): Capture | undefined =>
    captures.find(({ label, failure }) => failure === null && !scores.some((each) => each.label === label));
  const addScore = (label: string, marks: Marks): Promise<void> =>
    folder.addScore({ format: 1, label, ...scrubbed(marks, redaction) });

  if (sitting.score) {
    const marks = marksIn(sitting.score, folder, unscored());
    if (marks) await addScore(sitting.score.label, marks);
  }
  const unfinished = folder.unfinished();
  if (unfinished) {
    onProgress(
      `${unfinished.slot.label} was cut off. It is recorded as it stood, and not asked again. --retry ${unfinished.slot.label} adds a labelled retry.`,
    );
    await judge(unfinished);
  }
  const isNew = (slot: Slot): boolean => !captures.some(({ label }) => label === slot.label);
  const slots = firstPass(sealed).filter(isNew);
  if (sitting.retry) {
    const retry = retryOf(sitting.retry.label, scrubbed(sitting.retry.reason ?? null, redaction), captures);
    const waiting = unscored();
    if (!isNew(retry))
      onProgress(`${retry.label} has been asked. For one more, give --retry ${retry.label}.`);
    else if (!waiting) slots.unshift(retry);
    else
      throw usageError("unscored", `${waiting.label} has no score yet.`, `Add --score ${waiting.label}=N.`);
  }

  for (;;) {
    const awaiting = unscored();
    if (awaiting) {
      const marks = await sitting.present(awaiting);
      if (!marks) return { awaiting };
      await addScore(awaiting.label, marks);
    }
    const slot = slots.shift();
    if (!slot) break;
    await bench.subject.checkReady(bench, onProgress);
    signal.throwIfAborted();
    onProgress(`Asking ${slot.label}.`);
    const record = join(dirname(folder.path), "transcripts", slot.label);
    const { observation, fault } = await observe(slot, bench, record, folder.keepUnfinished);
    const capture = await judge(observation);
    if (fault || capture.failure) throw stopAt(capture, fault);
  }

  const onDisk = folder.files().flatMap((file) => {
    const text = readFileSync(join(folder.path, file), "utf8");
    return leaksOf(parseJson(text) ?? text, file, redaction);
  });
  const summary = summaryOf(sealed, captures, scores, onDisk);
  await folder.addSummary(summary);
  return { summary };
}

/** Undefined where that very score is on record, so that a command that was cut off can be given again. */
function marksIn(
  typed: NonNullable<Sitting["score"]>,
  { captures, scores }: LiveFolder,
  waiting: Capture | undefined,
): Marks | undefined {
  const { label, note = null } = typed;
  const remedy = waiting ? `The answer that waits is ${waiting.label}.` : "Leave out --score to go on.";
  const capture = captures.find((each) => each.label === label && each.failure === null);
  if (!capture) throw usageError("not_asked", `There is no answer "${label}" to score.`, remedy);
  const { length } = capture.yield.candidates;
  if (typed.useful === undefined && length > 0)
    throw usageError("bad_score", "Missing --useful.", "Give the numbers of the useful candidates, or none.");
  const marks = {
    usefulness: parseUsefulness(typed.usefulness),
    useful: parseUseful(typed.useful ?? "none", length),
  };
  const given = scores.find((each) => each.label === label);
  if (!given) return { ...marks, note };
  if (given.usefulness === marks.usefulness && Bun.deepEquals(given.useful, marks.useful)) return undefined;
  throw usageError("scored", `${label} has been scored, and a score is sealed.`, remedy);
}

/** Whatever broke this question might break the rest, and each can be asked only once. */
function stopAt({ label, failure }: Capture, fault: PdeskError | undefined): PdeskError {
  const next = `That is recorded for ${label}. The same command goes on; with --retry ${label} it asks again, as a labelled retry.`;
  return fault
    ? new PdeskError(fault.code, fault.message, `${fault.remedy} ${next}`, fault.exitCode)
    : new PdeskError("no_answer", failure ?? "", next, EXIT.failed);
}
