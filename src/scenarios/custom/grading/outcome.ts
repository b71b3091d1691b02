import { eventually } from "../../../acceptance/bounded.ts";
import type { View } from "../../../acceptance/driver/view.ts";
import { isObject } from "../../../formats/json.ts";
import { listOf } from "../../../formats/scenario-fields.ts";
import type { EvidenceStep } from "../../../formats/scenario-step.ts";
import { PLACEHOLDER } from "../variables.ts";
import { expectedOf, fits, shortfallOf, wasAnswered } from "./calls.ts";
import { ending, judgeByCommand, prepare } from "./commands.ts";
import { type Driving, drive, undriven } from "./drive.ts";
import { effectsOn } from "./effects.ts";
import { type Finding, failUnseen, pass, undetermined } from "./finding.ts";
import { missingFrom, satisfies } from "./page-text.ts";
import type { Scene } from "./scene.ts";
import { judgeByScript } from "./script.ts";
import { judgeStep, type Wanted } from "./verdict.ts";
import { probeReceiver } from "./webhook.ts";

const LIMIT_SECONDS = 60;
/** An app may act on a delivery after it has answered it. */
const AFTER_DELIVERY_MS = 3000;

/** What one step leaves for the next. A step with no action of its own judges the action before it. */
interface Course {
  /** The first call that counts. */
  since: number;
  triggered: boolean;
  proven: boolean;
  /** How pdesk changed the API's state by a guess, which may be why a later step fails. */
  strayed?: string;
  /** What the last `run` printed. */
  printed?: string;
}

/** Takes an outcome's steps in order, up to the first that does not pass. */
export async function judgeOutcome(scene: Scene, steps: readonly EvidenceStep[]): Promise<Finding> {
  const course: Course = { since: 0, triggered: false, proven: false };
  const seen: string[] = [];
  for (const [index, step] of steps.entries()) {
    for await (const finding of findingsOf(scene, step, course, index === 0)) {
      await scene.stage.requireApi();
      const place = steps.length > 1 ? `Step ${index + 1}: ` : "";
      if (finding.status === "fail" && course.strayed)
        return undetermined(`${place}${finding.observed} While it looked round, pdesk ${course.strayed}.`);
      if (finding.status !== "pass") return { ...finding, observed: place + finding.observed };
      seen.push(finding.observed);
    }
  }
  return pass(seen.filter(Boolean).join(" "));
}

async function* findingsOf(
  scene: Scene,
  written: EvidenceStep,
  course: Course,
  isFirst: boolean,
): AsyncGenerator<Finding> {
  const { stage, page, variables, signal } = scene;
  const timeoutMs = 1000 * (written.timeoutSeconds ?? LIMIT_SECONDS);
  const { prepare: setting, run, command, script, ...data } = written;
  if (setting !== undefined) {
    const result = await prepare(scene, setting, written.as, timeoutMs);
    if ("printed" in result) Object.assign(variables, result.printed);
    else yield result;
  }
  const unknown = [...JSON.stringify(data).matchAll(PLACEHOLDER)].find(
    ([, name = ""]) => !Object.hasOwn(variables, name),
  );
  if (unknown)
    yield undetermined(`The scenario uses ${unknown[0]}, which neither setup nor prepare printed.`);
  const step: EvidenceStep = filledIn(data, variables);

  if (run ?? step.open ?? step.fill ?? step.press ?? step.webhook)
    Object.assign(course, {
      since: stage.calls.length,
      triggered: (run ?? step.webhook) !== undefined,
      printed: undefined,
    });
  if (run !== undefined) {
    const ran = await scene.app.run(run, { ...variables, ...scene.appEnv }, timeoutMs);
    course.printed = `${ran.stdout}\n${ran.stderr}`;
    if (ran.code !== 0) yield failUnseen(`\`${run}\` ${ending(ran, timeoutMs)}`);
    else yield pass(`\`${run}\` ended with status 0.`);
  } else if (page && (step.open !== undefined || setting !== undefined || isFirst)) {
    await page.tab.open(step.open === undefined ? page.home : new URL(page.home).origin + step.open);
    await page.tab.settle();
  }
  yield* seenIn(scene, step, written, course);

  if (command !== undefined) yield judgeByCommand(scene, command, timeoutMs);
  const judge = script === undefined ? undefined : scene.scripts.get(script);
  if (judge) {
    const inBrowser = { page: page?.tab.page(), browser: page?.browser.playwright, appUrl: page?.home };
    const places = { appFolder: scene.app.folder, sandboxUrl: stage.url, apiUrl: stage.backend.apiUrl };
    const finding = await judgeByScript(
      judge,
      { ...inBrowser, ...places, calls: stage.calls, variables: { ...variables }, signal },
      timeoutMs,
    );
    if (finding.status !== "pass") await stage.requireApi(true);
    yield finding;
  }
}

/** Does what the step says in the page, and judges the calls and the text. */
async function* seenIn(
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
  const calls = (): Scene["stage"]["calls"] => stage.calls.slice(course.since);
  const isPositive = wanted.calls.length + wording.text.length > 0;
  const isBroken = (): boolean => calls().some((call) => wanted.never.some((each) => fits(each, call)));
  const holds = (view: Pick<View, "text" | "blocks">): boolean =>
    isBroken() || (isPositive && !shortfallOf(wanted.calls, calls()) && satisfies(view, wording));

  if (step.webhook && page) {
    yield probeReceiver(step.webhook, page.home, scene.variables);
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
    driving = await drive(page, {
      title,
      errand,
      effects,
      isAllButSettled: (views) =>
        isPositive &&
        views.some((view) => missingFrom(view, wording).length === 0) &&
        wanted.calls.every((each) => calls().some((call) => wasAnswered(each, call))),
      holds: isPositive || wanted.never.length > 0 ? holds : undefined,
      signal,
    });
    course.strayed ??= effects.strayed();
  } else {
    driving = undriven([await page.tab.settle()]);
  }
  course.proven ||= driving.acted && isPositive;
  const finding = judgeStep(wanted, calls(), driving);
  const tried = driving.tried.map((name) => `"${name.slice(0, 30)}"`).join(", ");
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

function filledIn<Value>(value: Value, variables: Scene["variables"]): Value {
  const walk = (inner: unknown): unknown => {
    if (typeof inner === "string")
      return inner.replace(PLACEHOLDER, (_, name: string) => variables[name] ?? "");
    if (Array.isArray(inner)) return inner.map(walk);
    return isObject(inner)
      ? Object.fromEntries(Object.entries(inner).map(([key, each]) => [key, walk(each)]))
      : inner;
  };
  return walk(value) as Value;
}
