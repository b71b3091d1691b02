// A live run starts here, once prepare.ts has checked its inputs. For each question, observe.ts asks the subject,
// capture.ts checks the answer and folder.ts seals it. market/ is the search that an agent is given as tools.

import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { EXIT, PdeskError, usageError } from "../../system/error.ts";
import { parseJson } from "../../system/json.ts";
import { progress, tell } from "../../system/log.ts";
import { type Leak, leaksOf, type Redaction, redacted } from "../search/redaction.ts";
import { captureOf } from "./capture.ts";
import type { LiveFolder } from "./folder.ts";
import type { Capture, LiveSummary, Observation, QuestionSlot, SealedQuestions } from "./format.ts";
import { type LiveSetup, observe } from "./observe.ts";
import { type GivenScore, readScore, type TypedScore } from "./scores.ts";
import { summaryOf } from "./summary.ts";

interface RunbookOptions {
  score?: TypedScore;
  retry?: { label: string; reason: string | undefined };
  allowedHosts: string[];
  /** Shows an answer. It gives the person's score, or nothing where there is nobody to ask. */
  present(capture: Capture): Promise<GivenScore | undefined>;
}

export type RunbookState = { awaiting: Capture } | { summary: LiveSummary };

/**
 * Asks each question that the folder has no answer to, and takes a person's score for each answer before it asks the
 * next. It returns when nobody is there to give a score, or with the summary when all are scored.
 */
export async function runRunbook(
  folder: LiveFolder,
  setup: LiveSetup,
  options: RunbookOptions,
): Promise<RunbookState> {
  const { sealed, captures, scores } = folder;
  const { redaction, signal, warehouse, provider } = setup;
  const { allowedHosts } = options;
  const saveCapture = async (observation: Observation): Promise<Capture> => {
    const access = { allowedHosts, standIn: provider?.localStandIn, signal };
    const found = await captureOf(observation, { kind: sealed.kind, warehouse, ...access });
    const capture = { ...redacted(found, redaction), ...observation.slot };
    await folder.addCapture(capture, observation);
    return capture;
  };
  const unscored = (): Capture | undefined =>
    captures.find(({ label, failure }) => failure === null && !scores.some((each) => each.label === label));
  const addScore = (label: string, score: GivenScore): Promise<void> =>
    folder.addScore({ format: 1, label, ...redacted(score, redaction) });

  if (options.score) {
    const score = readScore(options.score, folder, unscored());
    if (score) await addScore(options.score.label, score);
  }
  const unfinished = folder.unfinished();
  if (unfinished) {
    tell(
      `${unfinished.slot.label} was cut off. It is recorded as it stood, and not asked again. --retry ${unfinished.slot.label} adds a labelled retry.`,
    );
    await saveCapture(unfinished);
  }
  const slots = firstPass(sealed).filter((slot) => !wasAsked(slot, captures));
  if (options.retry) {
    const retry = retryOf(options.retry.label, redacted(options.retry.reason ?? null, redaction), captures);
    const waiting = unscored();
    if (wasAsked(retry, captures))
      tell(`${retry.label} has been asked. For one more, give --retry ${retry.label}.`);
    else if (waiting)
      throw usageError("unscored", `${waiting.label} has no score yet.`, `Add --score ${waiting.label}=N.`);
    else slots.unshift(retry);
  }

  for (;;) {
    const awaiting = unscored();
    if (awaiting) {
      const score = await options.present(awaiting);
      if (!score) return { awaiting };
      await addScore(awaiting.label, score);
    }
    const slot = slots.shift();
    if (!slot) break;
    await setup.subject.checkReady(setup);
    signal.throwIfAborted();
    progress(`Asking ${slot.label}.`);
    const record = join(dirname(folder.path), "transcripts", slot.label);
    const { observation, fault } = await observe(slot, setup, record, folder.keepUnfinished);
    const capture = await saveCapture(observation);
    if (fault || capture.failure) throw stopAt(capture, fault);
  }

  const summary = summaryOf(sealed, captures, scores, leaksOnDisk(folder, redaction));
  await folder.addSummary(summary);
  return { summary };
}

function wasAsked(slot: QuestionSlot, captures: readonly Capture[]): boolean {
  return captures.some(({ label }) => label === slot.label);
}

function leaksOnDisk(folder: LiveFolder, redaction: Redaction): Leak[] {
  return folder.files().flatMap((file) => {
    const text = readFileSync(join(folder.path, file), "utf8");
    return leaksOf(parseJson(text) ?? text, file, redaction);
  });
}

/** A failed question stops the run, since its cause might break the others too, and each is asked only once. */
function stopAt({ label, failure }: Capture, fault: PdeskError | undefined): PdeskError {
  const next = `That is recorded for ${label}. The same command goes on; with --retry ${label} it asks again, as a labelled retry.`;
  return fault
    ? new PdeskError(fault.code, fault.message, `${fault.remedy} ${next}`, fault.exitCode)
    : new PdeskError("no_answer", failure ?? "", next, EXIT.failed);
}

/**
 * Each question once, in order. The one marked `lift` is asked twice: first with the web off, so that the
 * person scores it before seeing what the web adds.
 */
function firstPass({ questions, kind }: SealedQuestions): QuestionSlot[] {
  return questions.flatMap((question) => {
    const slot = { label: question.id, question, web: kind !== "web off", retryOf: null, retryReason: null };
    return question.lift && slot.web
      ? [{ ...slot, label: `${question.id}.web-off`, web: false }, slot]
      : [slot];
  });
}

/** The retry of an answer always gets the same label, so a command that is given twice asks only once. */
function retryOf(label: string, reason: string | null, captures: readonly Capture[]): QuestionSlot {
  const earlier = captures.find((each) => each.label === label);
  if (!earlier) {
    const asked = captures.map((each) => each.label).join(", ");
    const remedy = asked ? `Give one of: ${asked}.` : "Leave out --retry.";
    throw usageError("not_asked", `"${label}" has not been asked, so it cannot be retried.`, remedy);
  }
  const { question, web } = earlier;
  const first = earlier.retryOf ?? label;
  const number = captures.filter((each) => (each.retryOf ?? each.label) === first).indexOf(earlier) + 1;
  return { label: `${first}.retry-${number}`, question, web, retryOf: first, retryReason: reason };
}
