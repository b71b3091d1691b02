import type { Check, CheckWarning } from "../../record/formats/check.ts";
import { listOf } from "../../record/formats/scenario-fields.ts";
import { baseUrlVariable } from "../../serve/sandbox/trial-plan.ts";
import { randomWord } from "../../system/random-word.ts";
import { ANY_FILE_MASK } from "../../system/secrets/file-masks.ts";
import { secretsInAccount } from "../../system/secrets/find.ts";
import type { BuiltApp } from "../app/app.ts";
import type { Grader, GradingContext } from "../grader.ts";
import { type AppPage, lostScript, pictureOutcome, visitApp, warnIfEnded } from "../run-grader.ts";
import { failUnseen, undetermined, type Verdict } from "../verdict.ts";
import { type ErrorLines, errorLines } from "./error-lines.ts";
import { judgeOutcome } from "./outcome.ts";
import type { GradingPlan } from "./plan.ts";
import { findProxyBypass, type TriedApp } from "./proxy-bypass.ts";
import { type GradingSandbox, openGradingSandbox, type SeenCall } from "./sandbox.ts";

interface EvidenceGrading {
  context: GradingContext;
  plan: GradingPlan;
  sandbox: GradingSandbox;
  appEnv: Record<string, string>;
}

type Judged = Omit<Check, keyof Verdict> & Verdict;

/** Judges each outcome by the evidence that scenario.yaml lists for it. */
export function evidenceGrader(plan: GradingPlan): Grader {
  return {
    takes: ["port", "driver"],
    serves: plan.serves,
    runsPrograms: plan.outcomes.some(({ steps }) => steps?.some(({ run }) => run !== undefined)),
    showsPage: plan.showsPage,
    acceptsPageAlone: true,
    unjudged: plan.outcomes.filter(({ steps }) => !steps).map(({ id }) => id),
    digests: plan.digests,
    async open(context) {
      const sandbox = await openGradingSandbox(context.scenario, context.build?.backend, context);
      const appEnv = appVariables(context.scenario, plan, sandbox);
      return {
        appEnv,
        account: sandbox.backend.variables,
        judge: (app) => judgeApp({ context, plan, sandbox, appEnv }, app),
        [Symbol.asyncDispose]: () => sandbox[Symbol.asyncDispose](),
      };
    },
  };
}

/** What an app is started with. */
export function appVariables(
  scenario: GradingContext["scenario"],
  plan: GradingPlan | undefined,
  sandbox: GradingSandbox,
): Record<string, string> {
  return {
    // Otherwise "today" would be one day by the app's clock and another in UTC, for part of each day.
    ...(plan?.outcomes.some(({ steps }) => steps?.some((step) => step.let)) && { TZ: "UTC" }),
    ...sandbox.backend.variables,
    PDESK_SANDBOX_URL: sandbox.url,
    ...baseUrlVariable(scenario, sandbox.url),
  };
}

async function judgeApp(grading: EvidenceGrading, built: BuiltApp): Promise<Check[]> {
  const { context, plan, sandbox, appEnv } = grading;
  const { scenario, signal } = context;
  const app = built.copy();
  const copiedAt = Date.now();
  const refusedToInstall = sandbox.enclosure.refusedHosts().length;
  const newErrors = (): ErrorLines => errorLines((line) => line.replaceAll(`${app.folder}/`, "./"));
  let errors = newErrors();
  const starting = { onLine: (line: string) => errors.add(line), hasNoPage: !plan.showsPage };
  await using visit = plan.serves ? await visitApp(context, app, appEnv, starting) : undefined;
  const page = visit?.page;
  const appUrl = visit?.running.started ? visit.running.url : undefined;
  const failedStart = visit?.running.started === false ? visit.running.step : undefined;
  const own = {
    PDESK_APP_DIR: app.folder,
    PDESK_APP_URL: appUrl ?? "",
    PDESK_API_URL: sandbox.backend.apiUrl ?? "",
  };
  const pressed = plan.outcomes.flatMap(({ steps = [] }) => steps.flatMap(({ press }) => listOf(press)));
  const shared = {
    sandbox,
    ...{ app, copiedAt, appUrl, appEnv },
    newCopy: built.copy,
    serverErrors: () => errors.text(),
    page,
    signal,
    pressed,
    operations: scenario.operations(),
    scripts: plan.scripts,
    hiddenTests: plan.hiddenTests,
  };

  const judged: Judged[] = [];
  for (const { id, title, steps } of plan.outcomes) {
    if (!steps) {
      const left = undetermined("The scenario lists no evidence for it, so it is left to `pdesk review`.");
      judged.push({ id, name: title, ...left, screenshot: null });
      continue;
    }
    const variables = { ...appEnv, ...own, PDESK_UNIQUE: randomWord() };
    const verdict = failedStart
      ? failUnseen(
          `The app did not start. ${failedStart.observed} ${errors.text() ?? failedStart.output.slice(-3).join(" | ")}`.trim(),
        )
      : await judgeOutcome({ ...shared, title, variables }, steps);
    judged.push({ id, name: title, ...verdict, screenshot: await pictureOutcome(context, page, id) });
    // What a server said as it died is why every later outcome fails too.
    if (visit?.running.started && visit.running.alive()) errors = newErrors();
  }
  if (failedStart) await sandbox.requireApi();
  if (visit) warnIfEnded(context, visit);
  const refusedHosts = sandbox.enclosure.refusedHosts().slice(refusedToInstall);
  return withDoubts(grading, judged, { built, running: visit?.running, refusedHosts }, page);
}

/** Leaves undetermined each verdict that rests on something that the whole check has put in doubt. */
function withDoubts(
  { context, plan, sandbox }: EvidenceGrading,
  judged: readonly Judged[],
  app: TriedApp,
  page: AppPage | undefined,
): Check[] {
  const { scenario, build, trial, warn, describe } = context;
  const account = sandbox.backend.variables;
  // That a forbidden call was not seen says nothing of an app from which no call was seen.
  const passedOnNoCalls = ({ status, restsOn }: Verdict): boolean =>
    status === "pass" && restsOn === "proxy" && sandbox.calls.length === 0;
  const mayBeWrong = judged.some(
    (each, index) => passedOnNoCalls(each) || (each.status !== "pass" && plan.outcomes[index]?.steps),
  );
  const unseen = mayBeWrong ? findProxyBypass(context, sandbox, app) : undefined;
  const oldAccount =
    !build && Object.keys(account).length > 0 ? ({ code: "old_account" } as const) : undefined;
  const doubts: Record<NonNullable<Verdict["restsOn"]> | "any", CheckWarning | undefined> = {
    proxy: unseen ?? (page && lostScript(page)) ?? lostCallback(context, sandbox),
    secret: trial && oldAccount,
    any: oldAccount && wasRefusedWithout(account, sandbox.calls) ? oldAccount : undefined,
  };
  const doubtAbout = (verdict: Verdict): CheckWarning | undefined => {
    if (verdict.status === "fail") return (verdict.restsOn && doubts[verdict.restsOn]) ?? doubts.any;
    return passedOnNoCalls(verdict) ? unseen : undefined;
  };

  if (unseen) warn({ code: "base_url_unused", why: unseen, variable: scenario.baseUrl?.variable });
  return judged.map(({ restsOn, ...check }) => {
    const doubt = doubtAbout({ ...check, restsOn });
    if (doubt && doubt !== unseen) warn(doubt);
    return doubt ? { ...check, ...undetermined(`${check.observed} ${describe(doubt)}`) } : check;
  });
}

/** A webhook for a port that the API was told of may have gone to another program, which has it on this machine. */
function lostCallback(
  { scenario, task }: GradingContext,
  { enclosure, calls }: GradingSandbox,
): CheckWarning | undefined {
  const told = [
    JSON.stringify([scenario.source.config, task.source.config]),
    ...calls.flatMap(({ query, body }) => [query, body]),
  ].join("\n");
  const port = enclosure
    .portsLostToCallers()
    .find((each) => new RegExp(`(:|%3A)${each}(?!\\d)`, "i").test(told));
  return port === undefined ? undefined : { code: "callback_port_taken", port };
}

/** Whether the API refused a call that carried a mask, or none of the account's values. */
function wasRefusedWithout(account: Record<string, string>, calls: readonly SeenCall[]): boolean {
  const secrets = secretsInAccount(account);
  return calls.some(({ status, path, query, headers, body }) => {
    const basic = Buffer.from(headers.authorization?.replace(/^basic /i, "") ?? "", "base64").toString();
    const sent = [path, query, body, basic, ...Object.values(headers)].join("\n");
    return (
      status >= 400 &&
      (ANY_FILE_MASK.test(sent) ||
        ([401, 403].includes(status) && !secrets.some(({ value }) => sent.includes(value))))
    );
  });
}
