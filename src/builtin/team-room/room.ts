import { randomWord } from "../../system/random-word.ts";
import { blocked, NotPassed } from "./not-passed.ts";
import type { Label, Tab } from "./tab.ts";

export interface Visitor extends Tab {
  name: string;
}

/** The visit that the checks share: each goes on from where the one before left off. */
export interface Room {
  first: Visitor;
  second: Visitor;
  /** Opens the room in one more tab, which is closed with the others. */
  arrive(label: Label, name?: string): Promise<Visitor>;
  /** The tab of check 8, while it has not joined. */
  onlooker?: Visitor;
  /** Joins once. A later call gives the same result without waiting again. */
  join(visitor: Visitor): Promise<void>;
  /** What has been seen to reach another tab. */
  works: Set<"count" | "members" | "messages">;
  /** The plain messages that the room has taken. */
  history: string[];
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

/** For a step that an earlier check has judged already. */
export function given<Result>(step: Promise<Result>, reason: string): Promise<Result> {
  return step.catch((error: unknown) =>
    Promise.reject(error instanceof NotPassed && error.verdict.status === "fail" ? blocked(reason) : error),
  );
}
