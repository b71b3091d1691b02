import type { Check } from "../record/formats/check.ts";
import type { HeldTrial } from "../record/held-trial.ts";
import type { Submission } from "../record/submission.ts";
import type { Enclosure } from "../system/process/confinement.ts";
import type { BuiltApp } from "./app/app.ts";
import type { LaunchOptions, OpenBrowser } from "./browser/browser.ts";
import type { Picture } from "./browser/screenshot.ts";

export type Driver = "auto" | "human";

export interface SealedApp extends BuiltApp {
  submission: Submission;
}

export interface GradingContext {
  trial?: Pick<HeldTrial, "logPath" | "folder" | "manifest">;
  /** `--start`, which the app from `openApp` already follows. */
  start?: string;
  port?: number;
  driver: Driver;
  /** Where the app runs. The grader admits its sandbox to it. */
  enclosure: Enclosure;
  /**
   * Ends the trial's build, seals the app, then installs and builds a copy, which goes when the check ends.
   * Nothing is recorded before this call, so a grader refuses by throwing before it. An app that was
   * stored with masks gets the values of `account` in their place.
   */
  openApp(account?: Record<string, string>): Promise<SealedApp>;
  /** The caller disposes of it. It also closes on Ctrl-C. */
  launchBrowser(options?: Pick<LaunchOptions, "headed">): Promise<OpenBrowser>;
  screenshot: Picture;
  /** Adds a caveat to the result. */
  warn(text: string): void;
  signal: AbortSignal;
  onProgress(text: string): void;
}

export interface Grader {
  /** Which of the flags that not every grader has a use for this one takes. */
  takes: readonly ("port" | "driver")[];
  /** The program that starts the app, where the scenario's brief lays that down and pdesk need not find it. */
  runtime?: string;
  /** False where the app is a program that serves no page, so that it needs no start command and no browser. */
  serves?: boolean;
  /** Every check, in order. The app's install, build, starts and test are recorded without the grader's help. */
  grade(context: GradingContext): Promise<Check[]>;
}
