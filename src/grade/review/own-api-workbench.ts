import type { WebhookStep } from "../../record/formats/scenario-step.ts";
import type { TaskSource } from "../../serve/scenario/scenario-file.ts";
import { chooseScheme } from "../../serve/webhooks/schemes/choose.ts";
import { appVariables } from "../steps/grader.ts";
import { planGrading } from "../steps/plan.ts";
import { openGradingSandbox } from "../steps/sandbox.ts";
import { textEntries } from "../steps/values.ts";
import { webhookStepsOf } from "./trial-scenario.ts";
import type { Receiver, Workbench, WorkbenchContext } from "./workbench.ts";

/** For a scenario with no built-in grader: the sandbox that `check` gives its apps. */
export async function openOwnApiWorkbench(context: WorkbenchContext): Promise<Workbench> {
  const { scenario, task, now } = context;
  const plan = await planGrading(scenario, task);
  const sandbox = await openGradingSandbox(scenario, undefined, context);
  const account = sandbox.backend.variables;
  const times: number[] = [];
  // An outcome with no evidence may need the page, whatever the others do.
  const isWhole = plan?.outcomes.every(({ steps }) => steps) === true;
  return {
    url: sandbox.url,
    account,
    serves: (app) => plan?.serves === true || (!isWhole && app.plan.start !== undefined),
    startOptions: () => ({
      env: appVariables(scenario, plan, sandbox),
      hasNoPage: isWhole && !plan?.showsPage,
    }),
    traffic: () =>
      sandbox.calls
        .map(({ verb, path, query, status }, index) => {
          // A call is dated when the page first asks for it, which it does at least every second.
          times[index] ??= now();
          return { at: times[index], text: `${verb} ${path}${query}: ${status}` };
        })
        .reverse(),
    receivers: (appUrl) => (appUrl ? receiversOf(task.source, appUrl, account) : []),
    [Symbol.asyncDispose]: () => sandbox[Symbol.asyncDispose](),
  };
}

function receiversOf(task: TaskSource, appUrl: string, account: Record<string, string>): Receiver[] {
  const firstOfEachPath = new Map<string, WebhookStep>();
  for (const step of webhookStepsOf(task)) firstOfEachPath.getOrInsert(step.path, step);
  return [...firstOfEachPath.values()].flatMap((step) => {
    const { path, event, headers = {} } = step;
    const secret = account[step.secret];
    if (secret === undefined) return [];
    return {
      id: path,
      url: new URL(appUrl).origin + path,
      label: `signed with ${step.secret}`,
      scheme: chooseScheme(step),
      secret,
      headers: Object.fromEntries(textEntries(headers)),
      payload: event && (() => event),
    };
  });
}
