import { expect, test } from "bun:test";
import { slotsOf } from "./plan.ts";
import { runSlots } from "./scheduler.ts";
import { addAttempt, emptyTally } from "./tally.ts";

/** `outcomeOf` is given a slot's name, such as `a1`, and how often it has been tried before. */
async function schedule(outcomeOf, { k = 3, jobs = 1, budget, unit = "tokens", agents = false } = {}) {
  const [tally, order] = [emptyTally(), []];
  let [running, most] = [0, 0];
  const stop = await runSlots({
    ...{ tally, jobs, signal: new AbortController().signal },
    budget: budget && { unit, amount: budget },
    slots: slotsOf({
      tasks: [{ id: "t" }],
      arms: ["a", "b"].map((name) => ({ name, agent: agents ? { label: name } : undefined })),
      k,
    }),
    async attempt(slot) {
      const name = slot.arm.name + slot.attempt;
      const outcome = outcomeOf(name, order.filter((each) => each === name).length);
      order.push(name);
      most = Math.max(most, ++running);
      await new Promise(setImmediate);
      running--;
      const row = { ...slot, arm: slot.arm.name, status: "pass", ...outcome };
      addAttempt(tally, row, slot.arm.agent?.label);
      return row;
    },
  });
  return { order: order.join(" "), stop, done: tally.filled.size, most };
}
const VOID = {
  status: "void",
  reason: "The quota is spent.",
  fault: { code: "error", error: { remedy: "Add credit." } },
};

test("arms take turns, and no more run at once than asked", async () => {
  expect(await schedule(() => ({}))).toEqual({
    order: "a1 b1 a2 b2 a3 b3",
    stop: undefined,
    done: 6,
    most: 1,
  });
  expect(await schedule(() => ({}), { jobs: 4 })).toMatchObject({ done: 6, most: 4 });
});

test("a void is replaced, but an undetermined or failed attempt is not", async () => {
  const outcomes = { a1: VOID, b1: { status: "undetermined" }, a2: { status: "fail" } };
  expect(await schedule((name, before) => (before === 0 ? outcomes[name] : {}))).toMatchObject({
    order: "a1 b1 a2 b2 a3 b3 a1",
    stop: undefined,
    done: 6,
  });
});

test("a streak of voids stops the run with its cause, also where it is one arm's alone", async () => {
  const message = expect.stringContaining("The quota is spent.");
  expect(await schedule(() => VOID)).toMatchObject({
    order: "a1 b1 a2",
    stop: { exitCode: 3, message, remedy: expect.stringContaining("Add credit.") },
  });
  expect(await schedule((name) => (name[0] === "b" ? VOID : {}), { k: 5 })).toMatchObject({
    order: "a1 b1 a2 b2 a3 b3",
    stop: { exitCode: 3 },
  });
});

test("an attempt that is always void gets three tries, and the run does not end as done", async () => {
  expect(await schedule((name) => (name === "a1" ? VOID : {}))).toMatchObject({
    order: "a1 b1 a2 b2 a3 b3 a1 a1",
    stop: { exitCode: 3 },
    done: 5,
  });
});

test("the budget counts voids and what is running, and is refused for an agent with no tokens", async () => {
  expect(await schedule(() => ({ tokens: 100 }), { budget: 350 })).toMatchObject({ done: 3, stop: "budget" });
  expect(await schedule(() => ({ tokens: 100 }), { budget: 350, jobs: 8 })).toMatchObject({
    done: 3,
    stop: "budget",
  });
  expect(await schedule(() => ({ tokens: 100 }), { budget: 600 })).toMatchObject({
    done: 6,
    stop: undefined,
  });
  expect(await schedule(() => ({ ...VOID, tokens: 200 }), { budget: 350 })).toMatchObject({
    order: "a1 b1",
    stop: "budget",
  });
  expect(await schedule(() => ({}), { budget: 350 })).toMatchObject({ done: 1, stop: { exitCode: 2 } });
});

test("a budget in money goes by each agent's own cost, and counts what has no price at the usual rate", async () => {
  const money = (outcomeOf, budget, more) => schedule(outcomeOf, { budget, unit: "costUsd", ...more });
  const uneven = (name) => ({ tokens: 100, costUsd: name[0] === "a" ? 0.1 : 5 });
  expect(await money(uneven, 8, { agents: true, jobs: 8 })).toMatchObject({
    order: "a1 b1 a2",
    stop: "budget",
  });
  expect(await money(() => ({ costUsd: 0.1 }), 0.6)).toMatchObject({ done: 6, stop: undefined });
  const cutOff = (name) => (name === "b1" ? { tokens: 300 } : { tokens: 100, costUsd: 1 });
  expect(await money(cutOff, 5)).toMatchObject({ order: "a1 b1", stop: "budget" });
  const silent = (name) => (name === "a1" ? { costUsd: 1 } : {});
  expect(await money(silent, 3)).toMatchObject({ done: 3, stop: "budget" });
  const unpriced = (name) => (name[0] === "a" ? { costUsd: 1 } : { tokens: 100 });
  expect(await money(unpriced, 50, { agents: true, jobs: 8 })).toMatchObject({
    order: "a1 b1",
    stop: { code: "no_price" },
  });
});

test("a streak of faults of unknown cause stops the run too, but replaces nothing", async () => {
  const doubted = {
    status: "undetermined",
    reason: "The registry is down.",
    fault: { code: "error", error: { remedy: "Check the network." } },
  };
  expect(await schedule(() => doubted)).toMatchObject({
    order: "a1 b1 a2",
    stop: { exitCode: 3, message: expect.stringContaining(doubted.reason) },
    done: 3,
  });
  expect(await schedule((name) => (name[0] === "b" ? doubted : {}))).toMatchObject({
    stop: undefined,
    done: 6,
  });
  expect(await schedule(() => ({ status: "undetermined" }))).toMatchObject({ stop: undefined, done: 6 });
});
