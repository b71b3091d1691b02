import { eventually } from "../../system/bounded.ts";
import { describePageFault } from "../browser/traffic.ts";
import { isField, type View } from "../browser/view.ts";
import type { AppPage } from "../run-grader.ts";
import { fail, failUnseen, pass, undetermined, type Verdict } from "../verdict.ts";
import { describeCall, type ExpectedCall } from "./call-matching.ts";
import { type Directions, LONGEST_NAME } from "./directions.ts";
import { type DriveReport, drive, undriven } from "./drive.ts";
import { doubtIfCut, WAS_CUT, withExcerpt } from "./output.ts";
import { pressLog } from "./press-log.ts";
import type { SeenCall } from "./sandbox.ts";
import type { Expectation, StepContext } from "./step-kind.ts";

/** How an API refuses a value, as against a path or a key. */
const BAD_INPUT = [400, 404, 409, 422];

/** An app may act on a request or a delivery after it has answered it. */
export const AFTER_ANSWER_MS = 3000;
/** Every step that only forbids a call waits this out, so it is shorter. */
const STRAGGLER_MS = 500;

/** What one step asks for, over all of its kinds. */
interface Wanted {
  directions: Directions;
  /** What it says to do in the page, as in `press "order"`. */
  action: string | undefined;
  expectations: readonly Expectation[];
  calls: readonly ExpectedCall[];
  /** Whether anything must be seen, as against only be absent. */
  isPositive: boolean;
  watchesApi: boolean;
}

/** Works the page as the step directs, and gives one verdict on all that it expects. None if it does neither. */
export async function judgeExpectations(
  context: StepContext,
  directions: readonly Partial<Directions>[],
  expectations: readonly Expectation[],
): Promise<Verdict | undefined> {
  const wanted = wantedBy(context, directions, expectations);
  if (!wanted.action && expectations.length === 0) return undefined;
  const report = await observe(context, wanted);
  const { unready } = context.state;
  const verdict = unready ? undetermined(unready) : judge(context, wanted, report);
  if (wanted.action && report.acted && wanted.directions.marks.length > 0 && wanted.calls.length > 0)
    context.state.provenActions.push(wanted.action);
  context.state.proven ||= report.acted && wanted.isPositive;
  const tried = report.tried.map((name) => (name.length > LONGEST_NAME ? "a row" : `"${name}"`)).join(", ");
  return verdict.status === "undetermined" && tried
    ? undetermined(`${verdict.observed} It tried ${tried}.`)
    : verdict;
}

function wantedBy(
  { title, pressed }: StepContext,
  given: readonly Partial<Directions>[],
  expectations: readonly Expectation[],
): Wanted {
  const directions: Directions = { fill: [], press: [], hints: [], marks: [], via: [], elsewhere: pressed };
  Object.assign(directions, ...given);
  const [[field], [button]] = [directions.fill, directions.press];
  const action = [field && `fill in "${field[0]}"`, button !== undefined && `press "${button}"`]
    .filter(Boolean)
    .join(" and ");
  const calls = expectations.flatMap((each) => each.calls ?? []);
  // With nothing said of the page, the outcome's own words are the best guide to its buttons.
  if (!action && calls.length > 0) directions.hints = wordsOf([title, ...calls.map(({ name }) => name)]);
  return {
    directions,
    action: action || undefined,
    expectations,
    calls,
    isPositive: expectations.some(({ isPositive }) => isPositive),
    watchesApi: expectations.some(({ source }) => source === "api"),
  };
}

function wordsOf(names: readonly string[]): string[] {
  const words =
    names
      .join(" ")
      .replace(/(?<=[a-z])(?=[A-Z])/g, " ")
      .toLowerCase()
      .match(/\p{L}{3,}/gu) ?? [];
  return [...new Set(words.map((word) => word.replace(/(?<=...)e?s$/, "")))].filter(
    (word) => !/^(the|and|that|with|for|its|their)$/.test(word),
  );
}

/** Whether the verdict is in: all that must be seen is there, or something forbidden has happened. */
function isDecided({ expectations, isPositive }: Wanted, page: View, seen?: readonly View[]): boolean {
  if (expectations.some((each) => each.isViolated?.(seen))) return true;
  return isPositive && expectations.every((each) => each.isMet(page, seen));
}

async function observe(context: StepContext, wanted: Wanted): Promise<DriveReport> {
  const { page, output, graceMs, state, signal } = context;
  const { fromOutside } = state.lastAction;
  if (output || !page) return observeOutput(context, wanted);
  if (graceMs !== undefined && wanted.isPositive)
    await eventually(graceMs, async () => isDecided(wanted, await page.tab.look()), signal);
  // Calls that a delivery should have caused must not be brought about by a press.
  const maySearch = wanted.isPositive && !(fromOutside && wanted.calls.length > 0);
  return wanted.action || maySearch ? drivePage(context, page, wanted) : undriven([await page.tab.settle()]);
}

async function observeOutput({ output, state, signal }: StepContext, wanted: Wanted): Promise<DriveReport> {
  const text = output ? `${output.text}\n${output.stderr}` : "";
  const view = { at: 0, url: "", text, blocks: [], rows: [], controls: [], modal: false };
  if (wanted.watchesApi && !state.lastAction.ranIn) {
    const ofApi = wanted.expectations.filter(({ source }) => source === "api");
    const isViolated = (): boolean => ofApi.some((each) => each.isViolated?.());
    await eventually(AFTER_ANSWER_MS, () => isViolated() || ofApi.every((each) => each.isMet(view)), signal);
    if (ofApi.some(({ isPositive }) => !isPositive)) await eventually(STRAGGLER_MS, isViolated, signal);
  }
  return undriven([view]);
}

async function drivePage(context: StepContext, page: AppPage, wanted: Wanted): Promise<DriveReport> {
  const { title, sandbox, state, signal } = context;
  const { directions, expectations, isPositive, watchesApi } = wanted;
  const presses = pressLog(sandbox.calls, wanted.calls);
  // A button may have its record in its name, and is the same button for another record.
  const values = [...directions.marks, ...directions.fill.map(([, value]) => value)];
  const bare = (form: string): string =>
    values.reduce((rest, value) => rest.replaceAll(value, ""), form).replace(/\d+/g, "");
  const hasSentAgain = ({ modal }: View): boolean =>
    !isPositive && !modal && presses.forms().pressed.some((form) => state.sentForms.includes(bare(form)));
  const report = await drive(page, {
    title,
    directions,
    presses,
    isAllButSettled: (views) => isPositive && expectations.every((each) => each.hasTurnedUp(views)),
    holds:
      isPositive || watchesApi
        ? (view, seen) => isDecided(wanted, view, seen) || hasSentAgain(view)
        : undefined,
    lookFurther: expectations.find(({ lookFurther }) => lookFurther)?.lookFurther,
    needsAction: !watchesApi,
    signal,
  });
  state.strayPress ??= presses.strayPress();
  state.sentForms.push(...presses.forms().decisive.map(bare));
  return report;
}

function judge(context: StepContext, wanted: Wanted, report: DriveReport): Verdict {
  const found = wanted.expectations.map((each) => ({ ...each.assess(report), source: each.source }));
  const worst = (["violated", "wrong", "missing", "unwanted"] as const)
    .map((code) => found.find((each) => each.code === code))
    .find(Boolean);
  if (worst && "verdict" in worst) return worst.verdict;
  if (worst?.source === "page" && context.output) {
    const verdict = judgeMissing(context, wanted, report, {
      ...worst,
      observed: withExcerpt(worst.observed, context.output),
    });
    return worst.code === "missing" ? doubtIfCut(verdict, context.output) : verdict;
  }
  if (worst) return judgeMissing(context, wanted, report, worst);
  const observed = found.flatMap((each) => ("observed" in each ? each.observed : [])).join(" ");
  return doubtPass(context, wanted, report) ?? pass(observed);
}

/** Text that was there anyway, or a call that was not made, proves nothing unless the step's action was done. */
function doubtPass(
  { step, output, state }: StepContext,
  wanted: Wanted,
  report: DriveReport,
): Verdict | undefined {
  const { action, calls, isPositive, watchesApi } = wanted;
  if (output?.isCut && step.absent !== undefined)
    return undetermined(`What must be absent may lie in the part that was not read. ${WAS_CUT}`);
  // pdesk has worked this app before, so if it now finds no way to do a forbidden thing, the app has refused it.
  const isRefused = !isPositive && watchesApi && state.proven && report.exhausted;
  if (action && !report.acted && calls.length === 0 && !isRefused)
    return undetermined(`pdesk found no way to ${action}.`);
  if (report.interrupted && !isPositive)
    return undetermined(`pdesk ran out of time while it tried to ${action}.`);
  return undefined;
}

/** A miss is the app's failure only where the way in which pdesk drove it cannot be the cause. */
function judgeMissing(
  context: StepContext,
  { action }: Wanted,
  report: DriveReport,
  { observed: lack, source }: { observed: string; source: Expectation["source"] },
): Verdict {
  const controls = report.views.flatMap((view) => view.controls);
  // The same words have just worked for another record, so it is the app that will not do it for this one.
  const isRefused = action && report.exhausted && context.state.provenActions.includes(action);
  if (isRefused && source === "api" && !report.byPerson)
    return failUnseen(`${lack} It did the same for another record in an earlier step.`);
  if (action && !report.acted && controls.length > 0)
    return undetermined(`${lack} pdesk found no way to ${action}.`);
  const latest = callsSinceAction(context).at(-1);
  if (latest && latest.status >= 400)
    return judgeRefusal(latest, report, `${lack} Its last call was ${describeCall(latest)}.`);
  if (report.faults[0]) return failUnseen(`${lack} In the page, ${describePageFault(report.faults[0])}.`);
  if (controls.length === 0 || context.state.lastAction.fromOutside || (report.byPerson && report.exhausted))
    return failUnseen(lack);
  if (!report.exhausted) return undetermined(`${lack} pdesk ran out of time while it looked.`);
  if (source === "api" && controls.some(isField))
    return undetermined(`${lack} pdesk may not have filled in its forms as a person would.`);
  return failUnseen(`${lack} Everything in sight was tried.`);
}

/** A call that the API refused is a failure, unless a value that pdesk made up may be why. */
export function judgeRefusal(
  { status, known }: SeenCall,
  { guessed }: DriveReport,
  observed: string,
): Verdict {
  if (guessed.length === 0 || !known || !BAD_INPUT.includes(status)) return fail(observed);
  return undetermined(
    `${observed} pdesk had made up a value for ${quotedList([...new Set(guessed)])}: give one in fill.`,
  );
}

export function callsSinceAction({ sandbox, state }: StepContext): SeenCall[] {
  return sandbox.calls.slice(state.lastAction.firstCall);
}

export function quotedList(phrases: readonly string[]): string {
  return phrases.map((phrase) => `"${phrase}"`).join(", ");
}
