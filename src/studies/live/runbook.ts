import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { EXIT, PdeskError, usageError } from "../../system/error.ts";
import { parseJson } from "../../system/json.ts";
import { leaksOf, redacted } from "../search/redaction.ts";
import { captureOf } from "./capture.ts";
import type { LiveFolder } from "./folder.ts";
import type {
  AnswerScore,
  Capture,
  LiveSummary,
  Observation,
  QuestionSlot,
  SealedQuestions,
} from "./format.ts";
import { type LiveSetup, observe } from "./observe.ts";
import { parseUseful, parseUsefulness } from "./scores.ts";
import { summaryOf } from "./summary.ts";

export type GivenScore = Pick<AnswerScore, "usefulness" | "useful" | "note">;

export interface RunbookOptions {
  /** A score as it was typed on the command line. */
  score?: { label: string; usefulness: string; useful: string | undefined; note: string | undefined };
  retry?: { label: string; reason: string | undefined };
  allowedHosts: string[];
  /** Shows an answer. It gives the person's marks, or nothing where there is nobody to ask. */
  present(capture: Capture): Promise<GivenScore | undefined>;
  onProgress(text: string): void;
}

export type RunbookState = { awaiting: Capture } | { summary: LiveSummary };

/** Goes on with the one pass until an answer waits for a score that cannot be had now, or all is done. */
export async function runRunbook(
  folder: LiveFolder,
  setup: LiveSetup,
  options: RunbookOptions,
): Promise<RunbookState> {
  const { sealed, captures, scores } = folder;
  const { redaction, signal, warehouse, provider } = setup;
  const { allowedHosts, onProgress } = options;
  const judge = async (observation: Observation): Promise<Capture> => {
    const options = { kind: sealed.kind, warehouse, allowedHosts, standIn: provider?.localStandIn, signal };
    const capture = { ...redacted(await captureOf(observation, options), redaction), ...observation.slot };
    await folder.addCapture(capture, observation);
    return capture;
  };
  const unscored = (): Capture | undefined =>
    captures.find(({ label, failure }) => failure === null && !scores.some((each) => each.label === label));
  const addScore = (label: string, marks: GivenScore): Promise<void> =>
    folder.addScore({ format: 1, label, ...redacted(marks, redaction) });

  if (options.score) {
    const marks = marksIn(options.score, folder, unscored());
    if (marks) await addScore(options.score.label, marks);
  }
  const unfinished = folder.unfinished();
  if (unfinished) {
    onProgress(
      `${unfinished.slot.label} was cut off. It is recorded as it stood, and not asked again. --retry ${unfinished.slot.label} adds a labelled retry.`,
    );
    await judge(unfinished);
  }
  const isNew = (slot: QuestionSlot): boolean => !captures.some(({ label }) => label === slot.label);
  const slots = firstPass(sealed).filter(isNew);
  if (options.retry) {
    const retry = retryOf(options.retry.label, redacted(options.retry.reason ?? null, redaction), captures);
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
      const marks = await options.present(awaiting);
      if (!marks) return { awaiting };
      await addScore(awaiting.label, marks);
    }
    const slot = slots.shift();
    if (!slot) break;
    await setup.subject.checkReady(setup, onProgress);
    signal.throwIfAborted();
    onProgress(`Asking ${slot.label}.`);
    const record = join(dirname(folder.path), "transcripts", slot.label);
    const { observation, fault } = await observe(slot, setup, record, folder.keepUnfinished);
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
  typed: NonNullable<RunbookOptions["score"]>,
  { captures, scores }: LiveFolder,
  waiting: Capture | undefined,
): GivenScore | undefined {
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

/** The one pass, in order. The lift question is first asked with the web off, so that its score owes the web nothing. */
export function firstPass({ questions, kind }: SealedQuestions): QuestionSlot[] {
  return questions.flatMap((question) => {
    const slot = { label: question.id, question, web: kind !== "web off", retryOf: null, retryReason: null };
    return question.lift && slot.web
      ? [{ ...slot, label: `${question.id}.web-off`, web: false }, slot]
      : [slot];
  });
}

/** Each observation has one successor, so that a command that is given again asks nothing more. */
export function retryOf(label: string, reason: string | null, captures: readonly Capture[]): QuestionSlot {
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
