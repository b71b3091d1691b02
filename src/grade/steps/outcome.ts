import type { EvidenceStep } from "../../record/formats/scenario-step.ts";
import { PLACEHOLDER, type Variables } from "../../serve/scenario/variables.ts";
import { eventually } from "../../system/bounded.ts";
import { isObject } from "../../system/json.ts";
import { excused, pass, undetermined, type Verdict } from "../verdict.ts";
import { judgeExpectations } from "./expectations.ts";
import { dayOf } from "./kinds/let.ts";
import { anyKey, keysThat, STEP_KINDS } from "./kinds.ts";
import type { OutcomeContext, OutcomeState, StepContext } from "./step-kind.ts";
import { endTroubles } from "./tampering.ts";
import { isDate } from "./values.ts";

const LIMIT_SECONDS = 60;
/** A server's answer may reach pdesk before the error that it printed on the way. */
const LOG_LAG_MS = 1000;

/** Takes an outcome's steps in order, up to the first that does not pass. */
export async function judgeOutcome(
  outcome: OutcomeContext,
  steps: readonly EvidenceStep[],
): Promise<Verdict> {
  const state: OutcomeState = {
    firstCall: outcome.sandbox.calls.length,
    lastAction: { firstCall: 0 },
    proven: false,
    provenActions: [],
    computed: [],
    sentForms: [],
  };
  outcome.sandbox.tampering.watchesRecords = steps.some(({ nothingElse }) => nothingElse !== undefined);
  const seen: string[] = [];
  for (const [index, step] of steps.entries()) {
    const timeoutMs = 1000 * (step.timeoutSeconds ?? LIMIT_SECONDS);
    const context = { ...outcome, step, written: step, isFirst: index === 0, timeoutMs, state };
    for await (const verdict of takeStep(context)) {
      if (!verdict) continue;
      if (verdict.status !== "pass") {
        await outcome.sandbox.requireApi();
        const place = steps.length > 1 ? `Step ${index + 1}: ` : "";
        const found = { ...verdict, observed: await withErrors(place + verdict.observed, context) };
        const isNewDay = state.computed.some(isDate) && dayOf(outcome.copiedAt) !== dayOf(Date.now());
        return excused(
          doubtStrayPress(found, state),
          isNewDay ? "The date changed during the check." : undefined,
        );
      }
      seen.push(verdict.observed);
    }
  }
  const passed = pass(seen.filter(Boolean).join(" "));
  return anyKey(steps, "forbidsCalls") ? { ...passed, restsOn: "proxy" } : passed;
}

/** The caller stops it at the first verdict that is not a pass. */
async function* takeStep(context: StepContext): AsyncGenerator<Verdict | undefined> {
  await using _calm = { [Symbol.asyncDispose]: () => endTroubles(context.sandbox.tampering) };
  for (const kind of STEP_KINDS) yield kind.setUp?.(context);
  yield putInVariables(context);
  if (anyKey([context.step], "isAction"))
    context.state.lastAction = { firstCall: context.sandbox.calls.length };
  for (const kind of STEP_KINDS) yield kind.act?.(context);
  context.output ??= context.state.lastAction.output;
  const directions = STEP_KINDS.flatMap((kind) => kind.direct?.(context) ?? []);
  const expectations = STEP_KINDS.flatMap((kind) => kind.expect?.(context) ?? []);
  yield judgeExpectations(context, directions, expectations);
  for (const kind of STEP_KINDS) yield kind.judge?.(context);
  const unmet = context.sandbox.tampering.troubles.find(({ wasMet }) => !wasMet);
  if (unmet) yield undetermined(`No call of ${unmet.name} met the trouble that the step has in store.`);
}

/** Replaces each `${NAME}` in the step. It gives a verdict only where there is no such variable. */
function putInVariables(context: StepContext): Verdict | undefined {
  const { written, variables } = context;
  const literal: string[] = keysThat("isLiteral");
  const data = Object.fromEntries(Object.entries(written).filter(([key]) => !literal.includes(key)));
  const unknown = [...JSON.stringify(data).matchAll(PLACEHOLDER)].find(
    ([, name = ""]) => !Object.hasOwn(variables, name),
  );
  if (unknown)
    return undetermined(
      `The scenario uses ${unknown[0]}, which neither setup nor prepare printed, and no step kept.`,
    );
  context.step = { ...written, ...(withVariables(data, variables) as EvidenceStep) };
  return undefined;
}

function withVariables(value: unknown, variables: Variables): unknown {
  if (typeof value === "string")
    return value.replace(PLACEHOLDER, (_, name: string) => variables[name] ?? "");
  if (Array.isArray(value)) return value.map((each) => withVariables(each, variables));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [key, withVariables(each, variables)]),
  );
}

/** The app's own words often name what the docs got wrong, so they go with whatever was seen to fail. */
async function withErrors(observed: string, { state, serverErrors, signal }: StepContext): Promise<string> {
  const { fromOutside, ranIn } = state.lastAction;
  if (fromOutside && !ranIn) await eventually(LOG_LAG_MS, serverErrors, signal);
  const [ofProgram, ofServer] = [state.lastAction.output?.errors, serverErrors()];
  const isNew = (errors: string | undefined): boolean => errors !== undefined && !observed.includes(errors);
  return [
    observed,
    isNew(ofProgram) && `It reported: ${ofProgram}`,
    isNew(ofServer) && `Its server reported: ${ofServer}`,
  ]
    .filter(Boolean)
    .join(" ");
}

/** A failure is not the app's for certain once pdesk has changed the API's state by a guess. */
function doubtStrayPress(verdict: Verdict, { strayPress }: OutcomeState): Verdict {
  if (!strayPress) return verdict;
  const { control, operation } = strayPress;
  return excused(verdict, `While it looked round, pdesk pressed "${control}", which called ${operation}.`);
}
