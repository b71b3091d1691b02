import type { Check } from "../../record/formats/check.ts";
import { listOf } from "../../record/formats/scenario-fields.ts";
import { baseUrlVariable } from "../../serve/sandbox/trial-plan.ts";
import type { LoadedScenario } from "../../serve/scenario/load.ts";
import { randomWord } from "../../system/random-word.ts";
import { ANY_FILE_MASK } from "../../system/secrets/file-masks.ts";
import { secretsInAccount } from "../../system/secrets/find.ts";
import { ownership } from "../app/ownership.ts";
import { lostScript } from "../browser/lost-script.ts";
import { person } from "../browser/person.ts";
import { openTab } from "../browser/tab.ts";
import type { Build, Grader, GradingContext } from "../grader.ts";
import { failUnseen, undetermined, type Verdict } from "../verdict.ts";
import { judgeOutcome } from "./outcome.ts";
import type { GradingPlan } from "./plan.ts";
import type { SeenCall } from "./seen-call.ts";
import { openStage, type Stage } from "./stage.ts";
import type { Scene } from "./step-kind.ts";
import { wayRound } from "./way-round.ts";

interface Grading {
  scenario: LoadedScenario;
  plan: GradingPlan;
  build: Build | undefined;
  stage: Stage;
}

/** Judges each outcome by the evidence that scenario.yaml lists for it. */
export function evidenceGrader(plan: GradingPlan): Grader {
  return {
    takes: ["port", "driver"],
    serves: plan.serves,
    acceptsPageAlone: true,
    unjudged: plan.outcomes.filter(({ steps }) => !steps).map(({ id }) => id),
    digests: plan.digests,
    async grade(context) {
      const { scenario, build } = context;
      // A busy port or a failed setup must be met before the app is sealed.
      await using stage = await openStage(scenario, build?.backend, context);
      return await grade({ scenario, plan, build, stage }, context);
    },
  };
}

async function grade({ scenario, plan, build, stage }: Grading, context: GradingContext): Promise<Check[]> {
  const { signal, onProgress } = context;
  const attended = context.driver === "human";
  await using stack = new AsyncDisposableStack();
  const account = stage.backend.variables;
  const browser = plan.serves ? stack.use(await context.launchBrowser({ headed: attended })) : undefined;
  const built = await context.openApp(account);
  const app = built.copy();
  const appEnv = { ...account, PDESK_SANDBOX_URL: stage.url, ...baseUrlVariable(scenario, stage.url) };
  const running = browser && stack.use(await app.start({ env: appEnv }));

  let page: Scene["page"];
  if (browser && running?.started) {
    const isOwn = ownership(running);
    const tab = await openTab(await browser.newPage(), { isOwn, attended, signal });
    page = {
      browser,
      tab,
      isOwn,
      home: running.url,
      person: attended ? stack.use(person(tab, onProgress)) : undefined,
    };
  }
  const own = {
    PDESK_APP_DIR: app.folder,
    PDESK_APP_URL: page?.home ?? "",
    PDESK_API_URL: stage.backend.apiUrl ?? "",
  };
  const pressed = plan.outcomes.flatMap(({ steps = [] }) => steps.flatMap(({ press }) => listOf(press)));
  const judged: (Omit<Check, keyof Verdict> & Verdict)[] = [];
  for (const { id, title, steps } of plan.outcomes) {
    const variables = { ...appEnv, ...own, PDESK_UNIQUE: randomWord() };
    const scene = {
      title,
      stage,
      app,
      appEnv,
      page,
      variables,
      signal,
      operations: scenario.operations(),
      pressed,
      scripts: plan.scripts,
    };
    const verdict = !steps
      ? undetermined("The scenario lists no evidence for it, so it is left to `pdesk review`.")
      : running?.started === false
        ? failUnseen(
            `The app did not start. ${running.step.observed} ${running.step.output.slice(-3).join(" | ")}`.trim(),
          )
        : await judgeOutcome(scene, steps);
    const screenshot = steps ? await context.screenshot(page?.tab.page(), `outcome-${id}`, !attended) : null;
    judged.push({ id, name: title, ...verdict, screenshot });
  }
  if (running?.started === false) await stage.requireApi();
  if (running?.started && !running.alive()) context.warn("The app ended while it was being used.");

  // That a forbidden call was not seen says nothing of an app from which no call was seen.
  const isHollow = ({ status, restsOn }: Verdict): boolean =>
    status === "pass" && restsOn === "proxy" && stage.calls.length === 0;
  const isOpen = judged.some(
    (each, index) => isHollow(each) || (each.status !== "pass" && plan.outcomes[index]?.steps),
  );
  const round = isOpen ? wayRound(built, scenario, stage, running) : undefined;
  const mayHoldOthers = !build && Object.keys(account).length > 0;
  const pasted =
    "The app may hold values of the account that it was built with, and this check has a new one.";
  const doubts: Record<NonNullable<Verdict["restsOn"]> | "any", string | undefined> = {
    proxy: round ?? (page && lostScript(page.tab)) ?? lostCallback(scenario, stage),
    secret: mayHoldOthers && context.trial ? pasted : undefined,
    any: mayHoldOthers && wasRefusedWithout(account, stage.calls) ? pasted : undefined,
  };
  if (round)
    context.warn(
      `${round} ${scenario.baseUrl ? `The app was given ${scenario.baseUrl.variable}.` : "Name your SDK's variable in api.baseUrlVariable."}`,
    );
  return judged.map(({ restsOn, ...check }) => {
    const ofFailure = (restsOn && doubts[restsOn]) ?? doubts.any;
    const doubt = check.status === "fail" ? ofFailure : isHollow({ ...check, restsOn }) ? round : undefined;
    if (doubt && doubt !== round) context.warn(doubt);
    return doubt ? { ...check, ...undetermined(`${check.observed} ${doubt}`) } : check;
  });
}

/** A webhook for a port that the API was told of may have gone to another program, which has it on this machine. */
function lostCallback({ source }: LoadedScenario, { enclosure, calls }: Stage): string | undefined {
  const told = [JSON.stringify(source.config), ...calls.flatMap(({ query, body }) => [query, body])].join(
    "\n",
  );
  const port = enclosure
    .portsLostToCallers()
    .find((each) => new RegExp(`(:|%3A)${each}(?!\\d)`, "i").test(told));
  return port === undefined
    ? undefined
    : `Another program on this machine has port ${port}, so your API could not call the app there. Stop it and check again.`;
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
