import type { EvidenceStep } from "../../record/formats/scenario-step.ts";
import { PLACEHOLDER } from "../../serve/scenario/variables.ts";
import { isObject } from "../../system/json.ts";
import { faultIn } from "../app/faults.ts";
import { ending, judgeByCommand, prepare } from "./commands.ts";
import { type Finding, failUnseen, pass, undetermined } from "./finding.ts";
import type { Scene } from "./scene.ts";
import { judgeByScript } from "./script.ts";
import { type Course, seenIn } from "./step-in-page.ts";

const LIMIT_SECONDS = 60;

/** Takes an outcome's steps in order, up to the first that does not pass. */
export async function judgeOutcome(scene: Scene, steps: readonly EvidenceStep[]): Promise<Finding> {
  const course: Course = {
    began: scene.stage.calls.length,
    since: 0,
    triggered: false,
    proven: false,
    decisive: [],
  };
  const seen: string[] = [];
  for (const [index, step] of steps.entries()) {
    for await (const finding of findingsOf(scene, step, course, index === 0)) {
      if (finding.status !== "pass") await scene.stage.requireApi();
      const place = steps.length > 1 ? `Step ${index + 1}: ` : "";
      if (finding.status === "fail" && course.strayed)
        return undetermined(`${place}${finding.observed} While it looked round, pdesk ${course.strayed}.`);
      if (finding.status !== "pass") return { ...finding, observed: place + finding.observed };
      seen.push(finding.observed);
    }
  }
  const passed = pass(seen.filter(Boolean).join(" "));
  return steps.some(({ never }) => never) ? { ...passed, restsOn: "proxy" } : passed;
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
    const fault = ran.code !== 0 && ran.stderr.split("\n").flatMap((line) => faultIn(line, false) ?? [])[0];
    if (fault) throw fault;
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
      (url) => (page?.isOwn(url) ? stage.enclosure.publish(url.href) : undefined),
    );
    if (finding.status !== "pass") await stage.requireApi(true);
    yield finding;
  }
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
