import { hash } from "node:crypto";
import type { Forward } from "./forward.ts";
import { describeAnswer, isAccepted } from "./post.ts";
import { type Message, type Scheme, WINDOW_MS } from "./schemes/scheme.ts";
import { verify } from "./verify.ts";

const LONGEST_SHOWN = 200;

export interface IntakeResult {
  status: "verified" | "duplicate" | "rejected";
  reason: string;
  /** What the sender is answered. */
  httpStatus: number;
  /** Null unless the delivery verified: nothing that a forger wrote is shown as fact. */
  id: string | null;
  type: string | null;
  /** Whether the forward target accepted it. Null if it was not sent there. */
  forwarded: boolean | null;
  /** For the sender's answer. */
  challenge?: string;
}

export interface IntakeOptions {
  scheme: Scheme;
  key: Uint8Array;
  now(): number;
  forward?: Forward;
  capacity?: number;
}

export type Intake = (incoming: Message) => Promise<IntakeResult>;

const REPEAT_CAPACITY = 100_000;
export const REPEAT_LIFE_MS = 24 * 3600_000;

/** A delivery dated at the window's far edge stays fresh for two windows after it arrives. */
const REPLAYABLE_MS = 2 * WINDOW_MS;

interface RepeatOptions {
  capacity: number;
  /** How long an id is kept even when a newer one needs its place. */
  protectedMs: number;
  now(): number;
}

interface Repeats {
  has(id: string): boolean;
  /** Records the id as seen now. False if there is no room, because every id held is still protected. */
  remember(id: string): boolean;
  /** Takes an id back, so that its next delivery counts as the first. */
  release(id: string): void;
  /** Whether age or lack of room has cost any id. */
  hasForgotten(): boolean;
}

export function rejected(httpStatus: number, reason: string): IntakeResult {
  return { status: "rejected", reason, httpStatus, id: null, type: null, forwarded: null };
}

/** Decides each delivery: verify it, drop it if it is a repeat, else pass it on. */
export function createIntake({
  scheme,
  key,
  now,
  forward,
  capacity = REPEAT_CAPACITY,
}: IntakeOptions): Intake {
  const timed = scheme.window !== "none";
  // With no signed time no id ever becomes safe to forget, so the oldest gives way and the doubt is shown.
  const limits = { capacity, now, protectedMs: timed ? REPLAYABLE_MS : Number.NEGATIVE_INFINITY };
  const ids = rememberRepeats(limits);
  const bodies = rememberRepeats(limits);
  const forwarding = new Map<string, Promise<unknown>>();

  const untimedReason = (digest: string): string => {
    if (bodies.has(digest))
      return "signature is good, but may be a replay: this body came before under another id";
    const certain = !ids.hasForgotten() && !bodies.hasForgotten();
    return certain
      ? "signature is good"
      : "signature is good, but may be a replay of a delivery since forgotten";
  };

  return async (incoming) => {
    const identity = verify(scheme, key, incoming, now());
    if ("problem" in identity) return rejected(identity.httpStatus, identity.problem);
    const digest = hash("sha256", incoming.body, "base64");
    const id = identity.id ?? digest;
    const outcome = (status: IntakeResult["status"], httpStatus: number, reason: string): IntakeResult => ({
      ...rejected(httpStatus, reason),
      status,
      id: identity.id?.slice(0, LONGEST_SHOWN) ?? null,
      type: identity.type?.slice(0, LONGEST_SHOWN) ?? null,
      ...(identity.challenge && { challenge: identity.challenge }),
    });

    // A copy is a duplicate only if the forward ahead of it succeeds, so it waits to see.
    while (forwarding.has(id)) await forwarding.get(id);
    const repeated = ids.has(id);
    if (!ids.remember(id)) {
      return outcome(
        "rejected",
        429,
        `no room: ${capacity} ids from the last ten minutes are held; retry later`,
      );
    }
    if (repeated) return outcome("duplicate", 200, "repeat of an earlier delivery, dropped");

    const reason = timed ? "signature and timestamp are good" : untimedReason(digest);
    const pending = forward?.(incoming);
    if (pending) forwarding.set(id, pending);
    const answer = pending && (await pending);
    forwarding.delete(id);
    if (answer && !isAccepted(answer)) {
      ids.release(id);
      const failure = `${reason}; the forward failed (${describeAnswer(answer)}), so the sender is asked to retry`;
      return { ...outcome("verified", 502, failure), forwarded: false };
    }
    if (!timed) bodies.remember(digest);
    if (!answer) return outcome("verified", 200, reason);
    return {
      ...outcome("verified", 200, `${reason}; forwarded (${describeAnswer(answer)})`),
      forwarded: true,
    };
  };
}

/** The ids seen lately, bounded by age and by count. They are kept as hashes, so a long one costs no more. */
function rememberRepeats({ capacity, protectedMs, now }: RepeatOptions): Repeats {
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
