import { hash } from "node:crypto";
import { WINDOW_MS } from "./schemes/scheme.ts";

export const REPEAT_CAPACITY = 100_000;
export const REPEAT_LIFE_MS = 24 * 3600_000;

/** A delivery dated at the window's far edge stays fresh for two windows after it arrives. */
export const REPLAYABLE_MS = 2 * WINDOW_MS;

export interface RepeatOptions {
  capacity: number;
  /** How long an id is kept even when a newer one needs its place. */
  protectedMs: number;
  now(): number;
}

export interface Repeats {
  has(id: string): boolean;
  /** Records the id as seen now. False if there is no room, because every id held is still protected. */
  remember(id: string): boolean;
  /** Takes an id back, so that its next delivery counts as the first. */
  release(id: string): void;
  /** Whether age or lack of room has cost any id. */
  hasForgotten(): boolean;
}

/** The ids seen lately, bounded by age and by count. They are kept as hashes, so a long one costs no more. */
export function rememberRepeats({ capacity, protectedMs, now }: RepeatOptions): Repeats {
  const lastSeen = new Map<string, number>();
  const keyOf = (id: string): string => hash("sha256", id, "base64");
  let forgotten = false;

  /** The map is in order of last sight, so the search ends at the first id that must stay. */
  const forget = (olderThanMs: number, downTo: number): void => {
    for (const [key, seenAt] of lastSeen) {
      if (lastSeen.size <= downTo || now() - seenAt <= olderThanMs) return;
      lastSeen.delete(key);
      forgotten = true;
    }
  };

  return {
    has(id) {
      forget(REPEAT_LIFE_MS, 0);
      return lastSeen.has(keyOf(id));
    },
    remember(id) {
      const key = keyOf(id);
      lastSeen.delete(key);
      forget(protectedMs, capacity - 1);
      if (lastSeen.size >= capacity) return false;
      lastSeen.set(key, now());
      return true;
    },
    release: (id) => void lastSeen.delete(keyOf(id)),
    hasForgotten: () => forgotten,
  };
}
