import { listOf } from "../../../record/formats/scenario-fields.ts";
import { excerpt } from "../../excerpt.ts";
import { fail, undetermined } from "../../verdict.ts";
import { expectedCalls, fits, isWrite, namesField } from "../call-matching.ts";
import type { StepKind } from "../step-kind.ts";

/** The app makes no write but those of `calls`, each once, and they alter no field but those that they name. */
export const nothingElse: StepKind<"nothingElse"> = {
  keys: { nothingElse: { forbidsCalls: true } },
  validate({ nothingElse }, { scenario, mistake }) {
    if (nothingElse && !scenario.startApi)
      throw mistake(["nothingElse"], "needs an API to see the calls of", "Set api.upstream or api.command.");
  },
  expect(context) {
    const { step, sandbox, state } = context;
    if (step.nothingElse === undefined) return undefined;
    const wanted = expectedCalls(context, "calls");
    const free = step.nothingElse === true ? [] : listOf(step.nothingElse);
    const from = Math.max(state.firstCall, state.lastAction.firstCall);

    const offence = (): string | undefined => {
      const left = wanted.filter(({ statuses }) => statuses.some((status) => /^[23]/.test(status)));
      const answers = new Set<string>();
      const made = sandbox.calls
        .slice(from)
        .map((call) => ({ ...call, ...sandbox.tampering.effectOf(call) }));
      for (const call of made.filter(isWrite)) {
        // An API that knows a retry by its key answers as it did before, and changes nothing.
        const identity = JSON.stringify([call.verb, call.path, call.body, call.answer]);
        if (hasId(call.answer) && answers.has(identity)) continue;
        answers.add(identity);
        const at = left.findIndex((each) => fits(each, call));
        const [expected] = at === -1 ? [] : left.splice(at, 1);
        // A wanted call with a wrong value is for `calls` to explain.
        if (!expected && left.some((each) => each.isIt(call) && !made.some((other) => fits(each, other))))
          continue;
        if (!expected) {
          const again = wanted.some((each) => each.isIt(call))
            ? " once more than it should"
            : ", and must change nothing else";
          return `It called ${call.operation}${again}.`;
        }
        const named = [...free, ...expected.fields.map(([field]) => field)];
        const change = call.changes.find(({ field }) => !named.some((name) => namesField(name, field)));
        if (change) {
          const now = change.after === undefined ? "lost it" : `made it ${excerpt(change.after)}`;
          return `${change.field} was ${excerpt(change.before)}, and its call of ${call.operation} ${now}.`;
        }
      }
      return undefined;
    };
    return {
      source: "api",
      isPositive: false,
      isMet: () => !offence(),
      isViolated: () => offence() !== undefined,
      hasTurnedUp: () => true,
      assess({ lastPress }) {
        const found = offence();
        if (!found) return { code: "met", observed: "It changed nothing else." };
        const isOurs = sandbox.calls.slice(from, lastPress).some(isWrite) && wanted.length === 1;
        const doubt = `${found} pdesk had pressed more than one button that writes.`;
        return { code: "violated", verdict: isOurs ? undetermined(doubt) : fail(found) };
      },
    };
  },
};

function hasId(answer: unknown): boolean {
  return /"\w*id":/i.test(JSON.stringify(answer) ?? "");
}
