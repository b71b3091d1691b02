import type { Control, View } from "./view.ts";

/** Something to get done in an app. It says what to look for; whether it was done is for the evidence to say. */
export interface Goal {
  /** What a person is asked to do. */
  instruction: string;
  isReached(view: View): boolean;
  /** How surely pressing this would do the thing itself: above 0 to try it, the highest first. */
  action?(control: Control, view: View): number;
  /** What to type into a field with this label, where it is one that the goal is about. */
  answer?(label: string): string | undefined;
  /** What to type into a form's first empty text field when none of its labels is understood. */
  fallback?: string;
  /** Choices to make before an action. */
  choices?(view: View): ControlChoice[];
  /** The names of tabs and links that may lead there. */
  leads: RegExp;
  /** The names of controls that are to be pressed even though they destroy something. */
  dares?: RegExp;
  /** Controls that would do something else for good. */
  avoids?(control: Control, view: View): boolean;
  /** Whether a field's value has been sent already, so that Enter would do nothing new. */
  wasSent?(field: Control): boolean;
  /** Called when no action is in sight, in case the app is waiting for something. True if that did anything. */
  nudge?(): Promise<boolean>;
  /** Called when no action is left, before any way is tried. True if it changed what the page shows. */
  lookFurther?(): Promise<boolean>;
  /** Whether a way is to be tried before any other. */
  favours?(control: Control, view: View): boolean;
  /** Whether a page that leads nowhere may be reloaded. It loses what the app keeps only in the page. */
  mayReload?: boolean;
  /** How long the app may take to get there by itself. */
  patienceMs?: number;
  /** Whether the evidence already points one way, so that only likely places are worth a look. */
  isAllButSettled?(view: View): boolean;
}

/** A control to click, or with a value, to fill in. */
export interface ControlChoice {
  control: Control;
  value?: string;
}

/** Texts that tell the record being worked on from the others in the app. */
export interface Marks {
  ours: readonly string[];
  theirs: readonly string[];
}

export interface GoalResult {
  /** `exhausted` if everything in sight was tried, and `cut_short` if time ran out first. */
  end: "reached" | "exhausted" | "cut_short";
  /** The controls that were used, in order. */
  steps: MoveMade[];
}

export interface MoveMade {
  /** A `reload` and a `return` to an earlier address are the browser's doing, and no control's. */
  kind: "action" | "way" | "reload" | "return";
  name: string;
  /** Whether the goal's own answer was typed in first. */
  answered: boolean;
  before: View;
  after: View;
}

export interface Driver {
  reach(goal: Goal): Promise<GoalResult>;
  /** Says that the page must now be left alone. */
  handsOff(): void;
}
