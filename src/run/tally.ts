import type { Attempt } from "../record/formats/attempt.ts";
import { type Charge, roundedCost } from "../record/formats/money.ts";
import type { Projection } from "../show/progress.ts";
import type { Budget, Slot } from "./plan.ts";

/** What the runner keeps of the attempts so far: which slots are filled, and what each agent has spent. */
export interface Tally {
  filled: Set<string>;
  /** By the agent's label. One agent's cost says nothing of another's. */
  meters: Map<string, Meter>;
}

interface Sums {
  tokens: number;
  /** The money that is known, with the tokens that it paid for. */
  priced: { costUsd: number; tokens: number };
}

interface Meter {
  /** Of every attempt, voids included. */
  all: Sums;
  /** Of the scored attempts that gave tokens or a cost. */
  scored: Sums;
  /** How many were scored, and how many of those gave tokens, a cost, either, and a time. */
  attempts: Record<"scored" | "tokens" | "costUsd" | "either" | "timed", number>;
  ms: number;
}

export function emptyTally(): Tally {
  return { filled: new Set(), meters: new Map() };
}

export function keyOf({ task, arm, attempt }: Slot | Attempt): string {
  return JSON.stringify([task, typeof arm === "object" ? arm.name : arm, attempt]);
}

/** Empty in a run of one agent. */
export function labelIn(arm: Pick<Slot["arm"], "agent"> | undefined): string {
  return arm?.agent?.label ?? "";
}

function meterOf({ meters }: Tally, label: string): Meter {
  const none = (): Sums => ({ tokens: 0, priced: { costUsd: 0, tokens: 0 } });
  return meters.getOrInsertComputed(label, () => ({
    ...{ all: none(), scored: none(), ms: 0 },
    attempts: { scored: 0, tokens: 0, costUsd: 0, either: 0, timed: 0 },
  }));
}

/** A budget and a projection are about what is spent, so they count the debrief that an attempt's own figures leave out. */
export function addAttempt(tally: Tally, attempt: Attempt, label = "", debrief?: Charge): void {
  const { status, tokens = null, costUsd = null, elapsedMs } = attempt;
  const meter = meterOf(tally, label);
  const isMetered = status !== "void" && (tokens !== null || costUsd !== null);
  for (const sums of isMetered ? [meter.all, meter.scored] : [meter.all])
    for (const charge of [{ tokens, costUsd }, ...(debrief ? [debrief] : [])]) {
      sums.tokens += charge.tokens ?? 0;
      if (charge.costUsd === null) continue;
      sums.priced.costUsd += charge.costUsd;
      sums.priced.tokens += charge.tokens ?? 0;
    }
  if (status === "void") return;
  tally.filled.add(keyOf(attempt));
  const { attempts } = meter;
  attempts.scored++;
  attempts.tokens += Number(tokens !== null);
  attempts.costUsd += Number(costUsd !== null);
  attempts.either += Number(isMetered);
  attempts.timed += Number(typeof elapsedMs === "number");
  meter.ms += elapsedMs ?? 0;
}

export function scoredBy(tally: Tally, label: string): number {
  return meterOf(tally, label).attempts.scored;
}

/** Tokens with no price, as of a run that was cut off, count at the rate of the agent's others. */
function moneyIn({ tokens, priced }: Sums, { all }: Meter): number {
  const rate = all.priced.tokens > 0 ? all.priced.costUsd / all.priced.tokens : 0;
  return priced.costUsd + (tokens - priced.tokens) * rate;
}

/** What one more attempt of that agent is likely to take. Null until one has shown it. */
export function meanOf(tally: Tally, label: string, unit: Budget["unit"] | "ms"): number | null {
  const meter = meterOf(tally, label);
  const { attempts, scored } = meter;
  if (unit === "ms") return attempts.timed > 0 ? meter.ms / attempts.timed : null;
  if (attempts[unit] === 0) return null;
  return unit === "tokens" ? scored.tokens / attempts.tokens : moneyIn(scored, meter) / attempts.either;
}

/** What a budget counts. In money, a scored attempt that gave no figure at all counts as a usual one. */
export function spentOf(tally: Tally, unit: Budget["unit"]): number {
  const each = Array.from(tally.meters, ([label, meter]) => {
    if (unit === "tokens") return meter.all.tokens;
    const unknown = meter.attempts.scored - meter.attempts.either;
    return moneyIn(meter.all, meter) + unknown * (meanOf(tally, label, unit) ?? 0);
  });
  return roundedCost(Math.sumPrecise(each));
}

/** What more attempts will cost, going by those so far. `left` has how many each agent has to make. */
export function projection(tally: Tally, left: ReadonlyMap<string, number>, jobs: number): Projection {
  const attempts = Math.sumPrecise(left.values());
  const total = (unit: Parameters<typeof meanOf>[2], finish: (sum: number) => number): number | null => {
    let sum = 0;
    for (const [label, count] of left) {
      const mean = meanOf(tally, label, unit);
      if (mean === null) return null;
      sum += count * mean;
    }
    return finish(sum);
  };
  return {
    ms: total("ms", (sum) => (attempts > 0 ? (Math.ceil(attempts / jobs) * sum) / attempts : 0)),
    tokens: total("tokens", Math.round),
    costUsd: total("costUsd", roundedCost),
  };
}

/** How many of these slots each agent has. An agent with none is there too. */
export function slotsLeft(slots: Iterable<Slot>, { filled }: Tally): Map<string, number> {
  const left = new Map<string, number>();
  for (const slot of slots)
    left.set(labelIn(slot.arm), (left.get(labelIn(slot.arm)) ?? 0) + Number(!filled.has(keyOf(slot))));
  return left;
}
