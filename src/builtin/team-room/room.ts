import { patiently, withTimeout } from "../../system/bounded.ts";
import { randomWord } from "../../system/random-word.ts";
import { HANG_MS } from "./controls.ts";
import { blocked, NotPassed } from "./not-passed.ts";
import type { Label, Tab } from "./tab.ts";

/** An app may refuse an odd name or keep no history, and then there is nothing to wait for. */
export const BRIEF_MS = 1000;
/** A page that spoils something may do so a moment after it shows an update. */
export const AFTERMATH_MS = 400;

export interface Visitor extends Tab {
  name: string;
}

/** The visit that the checks share: each goes on from where the one before left off. */
export interface Room {
  first: Visitor;
  second: Visitor;
  /** Opens the room in one more tab, which is closed with the others. */
  arrive(label: Label, name?: string): Promise<Visitor>;
  /** The tab that joins in check 9. It is that of check 8, unless that one had to join already. */
  onlooker?: Visitor;
  /** Joins once. A later call gives the same result without waiting again. */
  join(visitor: Visitor): Promise<void>;
  /** What has been seen to reach another tab. */
  works: Set<"count" | "members" | "messages">;
  /** The messages of check 4. */
  history: string[];
  /** Every tab that has been opened, in that order. */
  visitors: readonly Visitor[];
  /** How often the counter has been clicked. */
  clicks: number;
  /** An attribute's name, which is in all the HTML that visitors type. */
  mark: string;
  signal: AbortSignal;
}

export function randomName(): string {
  return randomWord().replace(/^./, (initial) => initial.toUpperCase());
}

export function randomMessage(): string {
  return `${randomWord()} ${randomWord()}`;
}

/** Apps may change the case of a name. */
export function timesIn(text: string | null, name: string): number {
  return (text ?? "").toLowerCase().split(name.toLowerCase()).length - 1;
}

export async function say(visitor: Visitor, text: string): Promise<void> {
  await visitor.type("message", text);
  await visitor.click("send");
}

/** Whether the visitor could ask to join. An app has the right to refuse a name. */
export async function triesToJoin(room: Room, visitor: Visitor): Promise<boolean> {
  await visitor.type("name", visitor.name);
  if (!(await patiently(BRIEF_MS, () => visitor.canClick("join"), room.signal))) return false;
  await visitor.click("join");
  return true;
}

export function leave(visitor: Visitor): Promise<void> {
  return withTimeout(HANG_MS, visitor.page.close());
}

/** For a step that an earlier check has judged already. */
export function given<Result>(step: Promise<Result>, reason: string): Promise<Result> {
  return step.catch((error: unknown) =>
    Promise.reject(error instanceof NotPassed && error.verdict.status === "fail" ? blocked(reason) : error),
  );
}
