import type { Operation } from "../../serve/docs/openapi/spec.ts";
import type { Variables } from "../../serve/scenario/variables.ts";
import type { AppCopy } from "../app/app.ts";
import type { OpenBrowser } from "../browser/browser.ts";
import type { Window } from "./drive.ts";
import type { Judge } from "./script.ts";
import type { Stage } from "./stage.ts";

/** All that a step of one outcome can reach. */
export interface Scene {
  title: string;
  stage: Stage;
  app: AppCopy;
  /** What the app itself is given. */
  appEnv: Variables;
  /** Absent for a scenario whose app is a program that serves no page. */
  page?: Window & { browser: OpenBrowser };
  /** The account's, pdesk's own, and those that `prepare` has added. */
  variables: Variables;
  operations: readonly Operation[];
  /** Every word that any step of the scenario presses. */
  pressed: readonly string[];
  /** By the name that a step gives. */
  scripts: ReadonlyMap<string, Judge>;
  signal: AbortSignal;
}
