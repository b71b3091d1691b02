import { listOf } from "../../record/formats/scenario-fields.ts";
import type { EvidenceStep } from "../../record/formats/scenario-step.ts";
import { eventually } from "../../system/bounded.ts";
import type { View } from "../browser/view.ts";
import { expectedOf, fits, shortfallOf, wasAnswered } from "./calls.ts";
import { type Driving, drive, undriven } from "./drive.ts";
import { effectsOn } from "./effects.ts";
import { type Finding, undetermined } from "./finding.ts";
import { LONGEST_NAME } from "./goal.ts";
import { missingFrom, satisfies } from "./page-text.ts";
import type { Scene } from "./scene.ts";
import type { SeenCall } from "./seen-call.ts";
import { judgeStep, type Wanted } from "./verdict.ts";
import { probeReceiver } from "./webhook.ts";

/** An app may act on a delivery after it has answered it. */
const AFTER_DELIVERY_MS = 3000;

/** What one step leaves for the next. A step with no action of its own judges the action before it. */
export interface Course {
  /** The outcome's first call. Those before it were asked for by other outcomes, so none is forbidden. */
  began: number;
  /** The first call that counts. */
  since: number;
  triggered: boolean;
  proven: boolean;
  /** The forms that made an earlier step's calls. A step that only forbids is done once it has sent one again. */
  decisive: string[];
  /** How pdesk changed the API's state by a guess, which may be why a later step fails. */
  strayed?: string;
  /** What the last `run` printed. */
  printed?: string;
}

/** Does what the step says in the page, and judges the calls and the text. */
export async function* seenIn(
  scene: Scene,
  step: EvidenceStep,
  written: EvidenceStep,
  course: Course,
): AsyncGenerator<Finding> {
  const { stage, page, title, operations, signal } = scene;
  const texts = (key: "text" | "absent" | "notBeside" | "press" | "for" | "via"): string[] =>
    listOf(step[key]).map(String);
  const expected = (key: "calls" | "never"): Wanted["calls"] =>
    listOf(step[key]).map((pattern, index) => expectedOf(pattern, listOf(written[key])[index], operations));
  const fill = Object.entries(step.fill ?? {}).map(([label, value]): [string, string] => [
    label,
    String(value),
  ]);
  const action = [
    fill.length > 0 && `fill in "${fill[0]?.[0]}"`,
    step.press && `press "${texts("press")[0]}"`,
  ]
    .filter(Boolean)
    .join(" and ");
  const wording = { text: texts("text"), absent: texts("absent"), notBeside: texts("notBeside") };
  const wanted: Wanted = {
    ...course,
    calls: expected("calls"),
    never: expected("never"),
    wording,
    action: action || undefined,
  };
  const calls = (): SeenCall[] => stage.calls.slice(course.since);
  const isPositive = wanted.calls.length + wording.text.length > 0;
  const forbidden = (): SeenCall | undefined =>
    stage.calls
      .slice(Math.max(course.began, course.since))
      .find((call) => wanted.never.some((each) => fits(each, call)));
  const holds = (view: Pick<View, "text" | "blocks">): boolean =>
    forbidden() !== undefined ||
    (isPositive && !shortfallOf(wanted.calls, calls()) && satisfies(view, wording));

  if (step.webhook && page) {
    yield probeReceiver(step.webhook, page.home, scene.variables, stage.enclosure.fetch);
    if (isPositive) await eventually(AFTER_DELIVERY_MS, async () => holds(await page.tab.look()), signal);
  }
  if (!action && !isPositive && wanted.never.length + wording.absent.length === 0) return;

  let driving: Driving;
  if (course.printed !== undefined || !page) {
    driving = undriven([
      { at: 0, url: "", text: course.printed ?? "", blocks: [], controls: [], modal: false },
    ]);
  } else if (action || (isPositive && !(course.triggered && wanted.calls.length > 0))) {
    // With nothing said of the page, the outcome's own words are the best guide to its buttons.
    const hints =
      action || wanted.calls.length === 0 ? [] : wordsOf([title, ...wanted.calls.map(({ name }) => name)]);
    const errand = {
      fill,
      press: texts("press"),
      hints,
      marks: texts("for"),
      via: texts("via"),
      elsewhere: scene.pressed,
    };
    const effects = effectsOn(stage.calls, wanted.calls);
    const isRepeated = ({ modal }: View): boolean =>
      !isPositive && !modal && effects.forms().pressed.some((form) => course.decisive.includes(form));
    driving = await drive(page, {
      title,
      errand,
      effects,
      isAllButSettled: (views) =>
        isPositive &&
        views.some((view) => missingFrom(view, wording).length === 0) &&
        wanted.calls.every((each) => calls().some((call) => wasAnswered(each, call))),
      holds: isPositive || wanted.never.length > 0 ? (view) => holds(view) || isRepeated(view) : undefined,
      needsAction: wanted.calls.length + wanted.never.length === 0,
      signal,
    });
    course.strayed ??= effects.strayed();
    course.decisive.push(...effects.forms().decisive);
  } else {
    driving = undriven([await page.tab.settle()]);
  }
  course.proven ||= driving.acted && isPositive;
  const finding = judgeStep(wanted, calls(), forbidden(), driving);
  const tried = driving.tried.map((name) => (name.length > LONGEST_NAME ? "a row" : `"${name}"`)).join(", ");
  yield finding.status === "undetermined" && tried
    ? undetermined(`${finding.observed} It tried ${tried}.`)
    : finding;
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
