import { hash } from "node:crypto";
import type { Forward } from "./forward.ts";
import { describeAnswer, isAccepted } from "./post.ts";
import { REPEAT_CAPACITY, REPLAYABLE_MS, rememberRepeats } from "./repeats.ts";
import type { Scheme } from "./schemes/scheme.ts";
import { type Incoming, verify } from "./verify.ts";

const LONGEST_SHOWN = 200;

export interface Outcome {
  status: "verified" | "duplicate" | "rejected";
  reason: string;
  /** What the sender is answered. */
  httpStatus: number;
  /** Null unless the delivery verified: nothing that a forger wrote is shown as fact. */
  id: string | null;
  type: string | null;
  /** Whether the forward target accepted it. Null if it was not sent there. */
  forwarded: boolean | null;
}

export interface IntakeOptions {
  scheme: Scheme;
  key: Uint8Array;
  now(): number;
  forward?: Forward;
  capacity?: number;
}

export type Intake = (incoming: Incoming) => Promise<Outcome>;

export function rejected(httpStatus: number, reason: string): Outcome {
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
    const outcome = (status: Outcome["status"], httpStatus: number, reason: string): Outcome => ({
      ...rejected(httpStatus, reason),
      status,
      id: identity.id?.slice(0, LONGEST_SHOWN) ?? null,
      type: identity.type?.slice(0, LONGEST_SHOWN) ?? null,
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
