import type { WebhookStep } from "../../../record/formats/scenario-step.ts";
import type { Variables } from "../../../serve/scenario/variables.ts";
import { buildProbes } from "../../../serve/webhooks/probe/build.ts";
import { judgeProbes } from "../../../serve/webhooks/probe/judge.ts";
import { reactionOf, type Sent, sendProbes } from "../../../serve/webhooks/probe/send.ts";
import { chooseScheme } from "../../../serve/webhooks/schemes/choose.ts";
import { PdeskError, reasonOf } from "../../../system/error.ts";
import type { Send } from "../../../system/process/network/streams.ts";
import { count } from "../../../system/text/plural.ts";
import { fail, pass, undetermined, type Verdict } from "../../verdict.ts";
import { AFTER_ANSWER_MS } from "../expectations.ts";
import type { StepKind, ValidationContext } from "../step-kind.ts";
import { textEntries } from "../values.ts";

/** These refuse a sender or a path. Any other refusal may be of the event's shape. */
const NOT_ABOUT_THE_EVENT = [401, 403, 404, 405];
const NEEDS_EVENT = "The app may need a real event: give the step one.";

/** Sends the app the deliveries of `pdesk probe`, signed with the trial's own secret. */
export const webhook: StepKind<"webhook"> = {
  keys: { webhook: { isEvidence: true, isAction: true, needsServer: true } },
  validate(step, context) {
    if (!step.webhook) return;
    if (step.fill ?? step.press)
      throw context.mistake(["webhook"], "cannot stand beside fill or press", "Make them two steps.");
    validateSigning(step.webhook, context);
  },
  async act(context) {
    const { step, appUrl, variables, sandbox, state } = context;
    if (!step.webhook || !appUrl) return undefined;
    state.lastAction.fromOutside = true;
    context.graceMs = AFTER_ANSWER_MS;
    return probeReceiver(step.webhook, appUrl, variables, sandbox.enclosure.fetch);
  },
};

function validateSigning(step: WebhookStep, { scenario, task, mistake }: ValidationContext): void {
  const [{ setup }, { outcomes }] = [scenario.source.config, task.source.config];
  const prepares = outcomes.some(({ evidence }) => evidence?.some(({ prepare }) => prepare !== undefined));
  if (setup === undefined && !prepares)
    throw mistake(
      ["webhook", "secret"],
      "names a variable, and there is no setup to print it",
      `Add \`setup: echo ${step.secret}=…\`.`,
    );
  try {
    chooseScheme(step);
  } catch (error) {
    if (!(error instanceof PdeskError)) throw error;
    throw mistake(
      ["webhook"],
      `cannot be signed: ${reasonOf(error)}`,
      "Check its scheme, headerPrefix and keyEncoding.",
    );
  }
}

async function probeReceiver(
  step: WebhookStep,
  appUrl: string,
  variables: Variables,
  send: Send,
): Promise<Verdict> {
  const { path, event } = step;
  const secret = variables[step.secret];
  if (secret === undefined)
    return undetermined(`The scenario's setup printed no ${step.secret}, so no delivery could be signed.`);
  const headers = Object.fromEntries(textEntries(step.headers));
  let verdict: ReturnType<typeof judgeProbes>;
  try {
    const probes = buildProbes({
      scheme: chooseScheme(step),
      secret,
      headers,
      payload: event && (() => event),
      now: Date.now(),
    });
    const url = new URL(new URL(appUrl).origin + path);
    if (step.times !== undefined) {
      const same = Array.from({ length: step.times }, () => probes.slice(0, 1)).flat();
      return judgeRepeats(step, await sendProbes(url, same, undefined, send));
    }
    verdict = judgeProbes(await sendProbes(url, probes, undefined, send));
  } catch (error) {
    if (!(error instanceof PdeskError)) throw error;
    return error.code === "unreachable"
      ? fail(`The app gave no answer to a delivery at ${path}.`)
      : undetermined(
          `No delivery could be signed with ${step.secret}. ${error.message} See the step's keyEncoding.`,
        );
  }
  return judgeReceiver(step, verdict);
}

/** A repeat may be refused, as a receiver that guards against replays does. What it caused is for other keys to judge. */
function judgeRepeats({ path, event }: WebhookStep, sent: readonly Sent[]): Verdict {
  const [first, ...repeats] = sent.map(({ answer }) => answer && reactionOf(answer));
  if (first !== "accepted") {
    const observed = `At ${path} it did not take a genuine delivery.`;
    return event ? { ...fail(observed), restsOn: "secret" } : undetermined(`${observed} ${NEEDS_EVENT}`);
  }
  return repeats.includes("crashed")
    ? fail(`At ${path} it broke on a delivery that was sent again.`)
    : pass(`At ${path} it took a delivery that was sent ${count(sent.length, "time")}.`);
}

function judgeReceiver({ path, event }: WebhookStep, verdict: ReturnType<typeof judgeProbes>): Verdict {
  if (verdict.status === "pass") return pass(`At ${path} it took genuine deliveries and refused bad ones.`);
  const open = verdict.probes.filter(({ status }) => status === verdict.status);
  const observed = `At ${path}: ${open.map(({ name, observed }) => `${name.replace("_", " ")} was ${observed}`).join("; ")}.`;
  if (verdict.status === "undetermined") return undetermined(observed);
  const [genuine] = verdict.probes;
  const believedBad = open.some(({ expected, reaction }) => expected === "refuse" && reaction === "accepted");
  const mayNeedEvent =
    !event &&
    !believedBad &&
    genuine?.status === "fail" &&
    !NOT_ABOUT_THE_EVENT.includes(genuine.httpStatus ?? 0);
  if (mayNeedEvent) return undetermined(`${observed} ${NEEDS_EVENT}`);
  return believedBad ? fail(observed) : { ...fail(observed), restsOn: "secret" };
}
