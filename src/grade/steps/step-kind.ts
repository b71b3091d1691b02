import type { EvidenceStep } from "../../record/formats/scenario-step.ts";
import type { Operation } from "../../serve/docs/openapi/spec.ts";
import type { LoadedScenario } from "../../serve/scenario/load.ts";
import type { ScenarioTask } from "../../serve/scenario/tasks.ts";
import type { Variables } from "../../serve/scenario/variables.ts";
import type { KeyPath } from "../../system/json.ts";
import type { AppCopy, BuiltApp } from "../app/app.ts";
import type { View } from "../browser/view.ts";
import type { AppPage } from "../run-grader.ts";
import type { Verdict } from "../verdict.ts";
import type { ExpectedCall } from "./call-matching.ts";
import type { Directions } from "./directions.ts";
import type { DriveReport } from "./drive.ts";
import type { HiddenTests } from "./hidden-tests.ts";
import type { Script } from "./kinds/script.ts";
import type { Output } from "./output.ts";
import type { GradingPlan } from "./plan.ts";
import type { GradingSandbox } from "./sandbox.ts";

export type StepKey = keyof EvidenceStep;

/**
 * One kind of step: the keys that it owns in scenario.yaml, and what they do. A step may mix kinds, so each hook
 * is called for every step, and returns nothing where the step lacks its keys. The hooks run in the order in
 * which they stand here, and each runs over the kinds in the order of the table in `kinds.ts`.
 */
export interface StepKind<Key extends StepKey> {
  keys: Record<Key, KeyRules>;
  /** Before any app runs: throws for a step that could not work, and adds what it loads to the plan. */
  validate?(step: EvidenceStep, context: ValidationContext): void | Promise<void>;
  /** Runs before `${NAME}` is replaced in the step, so it can add variables. */
  setUp?: Hook;
  /** Sets the app going, other than by the controls of its page. */
  act?: Hook;
  /** What to do with the controls of the page. */
  direct?(context: StepContext): Partial<Directions>;
  /** What must be seen. The page is driven until all of a step's expectations are met, and they share a verdict. */
  expect?(context: StepContext): Expectation | undefined;
  /** Gives a verdict of its own, once the page has been left alone. */
  judge?: Hook;
}

/** A verdict other than a pass ends the outcome. */
type Hook = (context: StepContext) => Promise<Verdict | undefined>;

export interface KeyRules {
  /** An empty app would fail it. Each outcome must have such a key. */
  isEvidence?: true;
  /** It makes the app do something, so what the app did before it no longer counts. */
  isAction?: true;
  /** It makes sense only for an app that serves a page. */
  needsPage?: true;
  /** It makes sense only for an app that is started and listens. */
  needsServer?: true;
  /** What comes of it stands for the page, until the next action. */
  givesOutput?: true;
  /** It judges the page, or what stands for that. */
  reads?: true;
  /** It passes because no such API call was seen, which says nothing of an app that goes round the proxy. */
  forbidsCalls?: true;
  /** `${NAME}` is left as it is, as in a shell command, which gets its variables from the environment. */
  isLiteral?: true;
  /** A key that must stand beside it in the same step. */
  needs?: StepKey;
}

export interface ValidationContext {
  scenario: LoadedScenario;
  task: ScenarioTask;
  plan: GradingPlan;
  /** Where the step is in scenario.yaml. */
  place: KeyPath;
  /** The step's keys that need a page. */
  pageKeys: readonly StepKey[];
  /** Whether a program's output, an answer or a file stands for the page in this step. */
  hasOutput: boolean;
  /** An error that gives the line of this key of the step. */
  mistake(key: KeyPath, problem: string, remedy: string): Error;
}

/** All that the steps of one outcome can reach. */
export interface OutcomeContext {
  title: string;
  sandbox: GradingSandbox;
  app: AppCopy;
  /** When that copy was made. A file that has not changed since is one that the app came with. */
  copiedAt: number;
  newCopy: BuiltApp["copy"];
  /** Absent where the app is a program, and is not started. */
  appUrl?: string;
  /** The errors that the started app has printed during this outcome. */
  serverErrors(): string | undefined;
  /** What the app itself is given. */
  appEnv: Variables;
  /** Absent for a scenario whose app is a program or a back end. */
  page?: AppPage;
  /** The account's, pdesk's own, and those that `prepare` has added. */
  variables: Variables;
  operations: readonly Operation[];
  /** Every word that any step of the scenario presses. */
  pressed: readonly string[];
  /** By the name that a step gives. */
  scripts: ReadonlyMap<string, Script>;
  hiddenTests: ReadonlyMap<string, HiddenTests>;
  signal: AbortSignal;
}

export interface StepContext extends OutcomeContext {
  /** With its variables put in, except in `setUp`. */
  step: EvidenceStep;
  /** As it stands in scenario.yaml. */
  written: EvidenceStep;
  isFirst: boolean;
  /** For each command, request or script of the step. */
  timeoutMs: number;
  /** How long the app gets to show the effect of this step before it is looked at. `act` may set it. */
  graceMs?: number;
  /** What stands for the page in this step: the file that it names, or else the output of the last action. */
  output?: Output;
  state: OutcomeState;
}

/** What the steps of an outcome leave for those after them. */
export interface OutcomeState {
  /** The index of the first API call made during this outcome. */
  firstCall: number;
  /** A step with no action of its own judges this one. */
  lastAction: LastAction;
  /** Whether an earlier step has shown that pdesk can work this app's page. */
  proven: boolean;
  /** What earlier steps did in the page with success, as in `press "order"`. */
  provenActions: string[];
  /** The values that `let` has worked out. */
  computed: string[];
  /** Why the scene of this step was not set, so that no verdict on it holds. */
  unready?: string;
  /** The forms that made an earlier step's calls. A step that only forbids is done once it has sent one again. */
  sentForms: string[];
  /** A press that pdesk guessed at and that changed the API's state, which may be why a later step fails. */
  strayPress?: { control: string; operation: string };
}

export interface LastAction {
  /** The index of the first API call made after it. */
  firstCall: number;
  /** Whether it came from outside the page, as a delivery or a command does. */
  fromOutside?: boolean;
  /** What came of it, where it ran a program or sent a request. */
  output?: Output;
  /** Given where it ran a program, which has ended: the copy in which that was, and when the copy was made. */
  ranIn?: Pick<OutcomeContext, "app" | "copiedAt">;
}

export type PageText = Pick<View, "text" | "blocks">;

export interface Expectation {
  /** Whether it is seen in the API's traffic or in the page. */
  source: "api" | "page";
  /** False where it only forbids, so that an app which does nothing would meet it. */
  isPositive: boolean;
  /** The API calls that it waits for, which tell the driver what its presses have achieved. */
  calls?: readonly ExpectedCall[];
  /** Whether it holds, with the page as it is now. */
  isMet(page: View, seen?: readonly View[]): boolean;
  /** Whether something has happened that it forbids, so that there is no use in going on. */
  isViolated?(seen?: readonly View[]): boolean;
  /** Opens a tab or a further page that it needs, once the step's action is done. False if there is none. */
  lookFurther?(seen: readonly View[]): Promise<boolean>;
  /** Whether what it waits for has turned up, right or wrong, so that only likely places are still worth a look. */
  hasTurnedUp(views: readonly View[]): boolean;
  assess(report: DriveReport): Assessment;
}

/** `observed` is a sentence for the verdict. Whether `missing` or `unwanted` is the app's fault depends on how it was driven. */
export type Assessment =
  | { code: "met" | "missing" | "unwanted"; observed: string }
  | { code: "violated" | "wrong"; verdict: Verdict };
