import { existsSync } from "node:fs";
import { join } from "node:path";
import { debriefItems } from "../../../findings/remarks.ts";
import { readEvidence, scoreEvidence } from "../../../findings/score-trials.ts";
import { checkRounds, isCovered, screenshotOf } from "../../../record/check-results.ts";
import { readDebrief } from "../../../record/debrief-file.ts";
import { leftNoApp } from "../../../record/formats/attempt.ts";
import type { Check, CheckResult } from "../../../record/formats/check.ts";
import type { JudgedOutcome } from "../../../record/formats/score.ts";
import type { TimelineEntry } from "../../../record/formats/timeline.ts";
import { isOwnFile } from "../../../record/own-file.ts";
import { printedEnds, printedErrors } from "../../../record/printed-text.ts";
import { transcriptsIn } from "../../../record/transcripts/files.ts";
import { TRIAL_FILES, UNSEALED } from "../../../record/trial-paths.ts";
import { outcomesOf } from "../../../score/completion.ts";
import type { Evidence } from "../../../score/evidence.ts";
import type { Judged } from "../../../score/experiment/judge.ts";
import type { NumberOf } from "../../../score/experiment/measures.ts";
import { isInside } from "../../../system/disk-paths.ts";
import { codeOf, PdeskError } from "../../../system/error.ts";
import { reviewLines } from "../../review-section.ts";
import { type ScoreRow, wordedScores } from "../../score-result.ts";
import { cleanerFor, type Learnt, learnFrom } from "./cleaner.ts";
import { type Excerpt, excerptOf, type RawText, rawText } from "./excerpt.ts";
import { type Opening, openingOf } from "./opening.ts";
import { cleanDiff, type Diff, readDiff, textsOf } from "./read-diff.ts";
import { readSteps, type Steps } from "./read-steps.ts";
import { type TimelineView, timelineView } from "./timeline.tsx";

export const MOST_ROUNDS = 10;
const LONGEST = { message: 10_000, observed: 4000 };
const MOST_FAILURES = 50;

export interface AttemptSource {
  /** As a finding's evidence has it. */
  name: string;
  /** Of an attempt in a report. */
  judged?: Judged;
  /** How its report times attempts. */
  clock?: NumberOf;
  /** Where the caller has read it already. */
  evidence?: Evidence;
  /** The view is for this machine alone, so it may have screenshots in which nothing was covered. */
  isPrivate?: boolean;
  onLearnt?(learnt: Learnt): void;
}

export interface CheckView extends Pick<Check, "id" | "name" | "status"> {
  observed: Excerpt;
  /** Who decided `status`, and what pdesk had found where a reviewer did. */
  judge: JudgedOutcome["judge"];
  checked?: Check["status"];
  shot?: Uint8Array;
}

export interface Round {
  number: number;
  checks: CheckView[];
  /** The app's own commands. */
  commands: { name: string; status: string; command: string | null; said: Excerpt }[];
  warnings: string[];
  /** It has screenshots from before pdesk covered secrets in them. */
  hasUncovered: boolean;
}

/** All that is shown of an attempt. Every text in it is fit to publish. */
export interface AttemptView {
  opening: Opening;
  /** Absent where nothing was scored, as for a void or a corpus's attempt. */
  row?: ScoreRow;
  failures: number;
  isVoid: boolean;
  hasNoApp: boolean;
  /** The latest first. */
  rounds: Round[];
  earlierRounds: number;
  review: string[];
  /** Absent without a log. */
  timeline?: TimelineView;
  steps?: Steps<Excerpt>;
  messages: Excerpt[];
  /** What an agent with no transcript wrote to its standard error. */
  errors?: Excerpt;
  debrief?: { text: Excerpt; items?: Record<"page" | "kind" | "quote" | "problem" | "instead", string>[] };
  diff?: Diff;
  isUnsealed: boolean;
  /** Why a part could not be read. */
  problems: string[];
}

/** Reads an attempt's files. A part that is damaged is named among the `problems`, and the rest is still shown. */
export async function readAttemptView(source: AttemptSource): Promise<AttemptView> {
  const { name, judged, isPrivate = false } = source;
  const problems: string[] = [];
  const tried = async <Part>(what: string, read: () => Part | Promise<Part>): Promise<Part | undefined> => {
    try {
      return await read();
    } catch (error) {
      if (codeOf(error) === undefined) throw error;
      // The error's own message has the path of the file.
      problems.push(`${what} cannot be read (${error instanceof PdeskError ? error.code : codeOf(error)}).`);
      return undefined;
    }
  };

  const log = judged?.log ?? judged?.stored?.log;
  const evidence =
    source.evidence ??
    judged?.evidence ??
    (log === undefined
      ? undefined
      : (await tried("Its log", () => readEvidence([log], judged?.transcripts)))?.[0]);
  const folder = evidence?.folder ?? judged?.stored?.folder;
  const ofFolder = async <Part>(
    what: string,
    read: (folder: string) => Part,
  ): Promise<Awaited<Part> | undefined> =>
    folder === undefined ? undefined : await tried(what, () => read(folder));
  const isVoid = judged?.status === "void";
  const scored = evidence && wordedScores(scoreEvidence([{ ...evidence, trial: name }]));
  const scoredRow = scored?.result.rows[0];
  const failures = [...(scoredRow?.iterationList ?? []), ...(scoredRow?.uncountedFailures ?? [])];

  const paths =
    evidence?.transcript?.files.map(({ file }) => file) ??
    judged?.transcripts ??
    (await ofFolder("Its transcript", transcriptsIn)) ??
    [];
  const leadsOut =
    folder !== undefined && paths.some((path) => isInside(folder, path) && !isOwnFile(folder, path));
  if (leadsOut) problems.push("Its transcript is a link that leads out of its folder, and is not shown.");
  const steps =
    paths.length === 0 || leadsOut
      ? undefined
      : await tried("Its transcript", () => readSteps(paths, new Set(failures.map(({ id }) => id))));
  const said = steps?.messages ?? (await ofFolder("What it printed", printedEnds)) ?? [];
  const messages = said.map((text) => rawText(text, LONGEST.message));
  const errors = steps?.total ? undefined : await ofFolder("What it printed", printedErrors);
  const debrief = await ofFolder("Its debrief", (trial) =>
    isOwnFile(trial, join(trial, TRIAL_FILES.debrief)) ? readDebrief(trial)?.answer : undefined,
  );
  const diff = await ofFolder("Its app", readDiff);
  const stored = (await ofFolder("Its checks", (trial) => checkRounds(trial, MOST_ROUNDS))) ?? {
    rounds: [],
    earlier: 0,
  };

  const raw: (RawText | null)[] = [
    ...messages,
    ...(steps?.listed.flatMap(({ input, output }) => [input, output]) ?? []),
  ];
  const learnt = learnFrom(
    [
      ...raw.flatMap((text) => (text ? [text.start, text.end ?? ""] : [])),
      ...textsOf(diff),
      ...[
        errors ?? "",
        debrief ?? "",
        JSON.stringify([stored, judged?.row, failures.slice(0, MOST_FAILURES)]),
      ],
    ],
    folder,
  );
  source.onLearnt?.(learnt);
  const clean = cleanerFor(learnt);
  const cleaned = <Data>(data: Data): Data =>
    JSON.parse(JSON.stringify(data), (key, value: unknown) =>
      typeof value !== "string" ? value : clean(key === "file" ? value.replace(/^.*[/\\]/, "") : value),
    );
  const excerpt = (text: string, most = LONGEST.observed): Excerpt => excerptOf(rawText(text, most), clean);

  const roundOf = (number: number, result: Partial<CheckResult>, outcomes?: JudgedOutcome[]): Round => {
    const { checks = [], steps: commands = [], warnings = [] } = result;
    const mayShow = isPrivate || isCovered(result);
    const listed =
      outcomes ??
      checks.map(({ id, name, status }) => ({ id, title: name, status, judge: "check" as const }));
    return {
      number,
      checks: listed.map(({ id, title, status, judge }): CheckView => {
        const check = checks.find((each) => each.id === id);
        const shot = mayShow && folder && check?.screenshot && screenshotOf(folder, number, check.screenshot);
        return {
          ...{ id, name: clean(title), status, judge, checked: check?.status },
          ...{ observed: excerpt(check?.observed ?? ""), shot: shot || undefined },
        };
      }),
      commands: commands.map(({ name, status, command, observed, output }) => ({
        ...{ name, status, command: command && clean(command) },
        said: excerpt([observed, ...output].join("\n")),
      })),
      warnings: warnings.map(clean),
      hasUncovered: !mayShow && checks.some(({ screenshot }) => screenshot),
    };
  };
  const [latest, ...earlier] = stored.rounds;
  const ofRow = judged?.row.checks?.map((check, at) => ({ ...check, id: at + 1, screenshot: null }));
  const outcomes =
    evidence && !isVoid && (evidence.check || evidence.review || !ofRow?.length)
      ? outcomesOf(evidence)
      : undefined;
  const rounds = [
    roundOf(latest?.number ?? 1, latest?.result ?? { checks: ofRow }, outcomes),
    ...earlier.map(({ number, result }) => roundOf(number, result)),
  ].filter(({ checks, commands }) => checks.length + commands.length > 0);

  const isUnchanged = diff?.against === "starter" && diff.totals.files === 0 && !diff.isCut;
  const hasNoApp = judged !== undefined && leftNoApp(judged.row);
  // Work that was never done fails whatever the pages say.
  const blame = scoredRow?.blame?.filter(({ outcome }) => !hasNoApp || outcome === null);
  const row =
    scoredRow && !isVoid
      ? cleaned({
          ...scoredRow,
          iterationList: scoredRow.iterationList.slice(0, MOST_FAILURES),
          uncountedFailures: scoredRow.uncountedFailures.slice(0, MOST_FAILURES),
          blame: blame?.slice(0, MOST_FAILURES) ?? null,
          docs: scoredRow.docs && { ...scoredRow.docs, pages: [], deadEndPaths: [] },
        })
      : undefined;
  const entries: TimelineEntry[] | undefined = evidence?.log.docs ? scored?.timelines()[0] : undefined;
  if (evidence?.log.docs && !evidence.history) problems.push("Its log is too long to follow event by event.");
  const items = debrief === undefined ? undefined : debriefItems(debrief);
  return {
    opening: cleaned(openingOf(judged, isVoid ? undefined : scoredRow, steps, isUnchanged, source.clock)),
    ...{ row, failures: failures.length, isVoid, hasNoApp, rounds, problems },
    earlierRounds: stored.earlier,
    review: scoredRow ? reviewLines(scoredRow).map(clean) : [],
    timeline: entries && timelineView(entries, evidence?.log.docs?.deadEndPaths ?? [], clean),
    steps: steps && {
      ...{ total: steps.total, failed: steps.failed, startedAt: steps.startedAt },
      ...{ callsKnown: steps.callsKnown, cutOff: steps.cutOff },
      listed: steps.listed.map((step) => ({
        ...{ ...step, tool: clean(step.tool), input: excerptOf(step.input, clean) },
        output: step.output && excerptOf(step.output, clean),
      })),
    },
    messages: messages.map((text) => excerptOf(text, clean)),
    errors: errors ? excerpt(errors) : undefined,
    debrief:
      debrief === undefined
        ? undefined
        : { text: excerpt(debrief, LONGEST.message), items: items && cleaned(items) },
    diff: diff && cleanDiff(diff, clean),
    isUnsealed: folder !== undefined && existsSync(join(folder, UNSEALED)),
  };
}
