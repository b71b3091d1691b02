import type { JsonObject } from "../system/json.ts";
import type { ConfinementChoice } from "../system/process/find-confinement.ts";

export interface AppRequest extends ConfinementChoice {
  folder: string;
  start?: string;
}

export interface WorkbenchOptions {
  app?: AppRequest;
  signal: AbortSignal;
  now(): number;
}

export interface Receiver {
  id: string;
  url: string;
  secret: string;
  label: string;
  /** An event of the kind that it subscribed to. */
  event(): JsonObject;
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

/** A copy of a trial's world, in which a person can try the built app. */
export interface Workbench extends AsyncDisposable {
  url: string;
  /** Whether pdesk starts the app. Otherwise the reviewer does. */
  startsApp: boolean;
  /** The evidence that each outcome needs, by id. */
  whatToSee: Record<number, string>;
  actions: Action[];
  appUrl(): string | undefined;
  /** The latest API calls and deliveries, the newest first. */
  traffic(most: number): Happening[];
  /** Lines that say what the app's page should be showing. */
  record(): string[];
  receivers(): Receiver[];
}
