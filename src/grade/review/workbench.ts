import type { HeldTrial } from "../../record/held-trial.ts";
import type { LoadedScenario } from "../../serve/scenario/load.ts";
import type { ScenarioTask } from "../../serve/scenario/tasks.ts";
import type { ProbeOptions } from "../../serve/webhooks/probe/build.ts";
import type { Enclosure } from "../../system/process/confinement.ts";
import type { BuiltApp, StartOptions } from "../app/app.ts";

export interface WorkbenchContext {
  trial: HeldTrial;
  scenario: LoadedScenario;
  task: ScenarioTask;
  /** Where the app runs. */
  enclosure: Enclosure;
  mayDeliverTo(url: URL): boolean;
  signal: AbortSignal;
  now(): number;
}

/** An address of the app that takes webhooks, with all that probing it needs. */
export interface Receiver extends Omit<ProbeOptions, "now"> {
  id: string;
  url: string;
  label: string;
}

/** A button of the review page. */
export interface Action {
  label: string;
  /** Gives a sentence on what came of it. */
  run(): string | Promise<string>;
}

export interface Happening {
  at: number;
  text: string;
}

/** What a scenario puts around an app for a person to try it: a copy of the trial's world, where there is one. */
export interface Workbench extends AsyncDisposable {
  /** The sandbox. */
  url?: string;
  /** An app that was stored with masks gets these values in their place. */
  account?: Record<string, string>;
  /** False where the app is a program that comes to an end. */
  serves(app: BuiltApp): boolean;
  startOptions(app: BuiltApp): StartOptions;
  /** The app's files that hold a key from the trial. */
  keyFiles?(app: BuiltApp): string[];
  /** Called before a new copy of the app is started. */
  reset?(): void;
  actions?: Action[];
  /** What the reviewer must know of the sandbox just now, such as that it holds deliveries back. */
  alert?(): string | undefined;
  /** API calls and deliveries, the newest first. */
  traffic?(): Happening[];
  /** Lines that say what the app's page should be showing. */
  record?(): string[];
  receivers?(appUrl: string | undefined): Receiver[];
}
