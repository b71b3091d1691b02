import type { WebhookStep } from "../../record/formats/scenario-step.ts";
import type { Variables } from "../../serve/scenario/variables.ts";
import { buildProbes } from "../../serve/webhooks/probe/build.ts";
import { judgeProbes } from "../../serve/webhooks/probe/judge.ts";
import { sendProbes } from "../../serve/webhooks/probe/send.ts";
import { chooseScheme } from "../../serve/webhooks/schemes/choose.ts";
import { PdeskError } from "../../system/error.ts";
import type { Send } from "../../system/process/network/streams.ts";
import { type Finding, fail, pass, undetermined } from "./finding.ts";

/** These refuse a sender or a path. Any other refusal may be of the event's shape. */
const NOT_ABOUT_THE_EVENT = [401, 403, 404, 405];

/** The probes of `pdesk probe`, signed with the trial's own secret. */
export async function probeReceiver(
  step: WebhookStep,
  appUrl: string,
  variables: Variables,
  send: Send,
): Promise<Finding> {
  const { path, event } = step;
  const secret = variables[step.secret];
  if (secret === undefined)
    return undetermined(`The scenario's setup printed no ${step.secret}, so no delivery could be signed.`);
  const headers = Object.fromEntries(
    Object.entries(step.headers ?? {}).map(([name, value]) => [name, String(value)]),
  );
  let verdict: ReturnType<typeof judgeProbes>;
  try {
    const probes = buildProbes({
      scheme: chooseScheme(step),
      secret,
      headers,
      payload: event && (() => event),
      now: Date.now(),
    });
    verdict = judgeProbes(await sendProbes(new URL(new URL(appUrl).origin + path), probes, undefined, send));
  } catch (error) {
    if (!(error instanceof PdeskError)) throw error;
    return error.code === "unreachable"
      ? fail(`The app gave no answer to a delivery at ${path}.`)
      : undetermined(
          `No delivery could be signed with ${step.secret}. ${error.message} See the step's keyEncoding.`,
        );
  }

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
  if (mayNeedEvent) return undetermined(`${observed} The app may need a real event: give the step one.`);
  return believedBad ? fail(observed) : { ...fail(observed), restsOn: "secret" };
}
