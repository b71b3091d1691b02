import { expect, test } from "bun:test";
import { environmentError } from "../system/error.ts";
import { runRounds } from "./rounds.ts";

const RUN = {
  startedAt: 0,
  endedAt: 40,
  tokens: { total: 900 },
  costUsd: 0.5,
  contamination: [],
  mask: String,
};
const SPENT = { tokens: 900, costUsd: 0.5, agentMs: 40 };
const UNEXPLAINED = { kind: "unexplained", cause: "unknown", reason: "It ended on a 400.", remedy: "Look." };
const broken = async () => {
  throw environmentError("broken", "It broke.", "Mend it.");
};

function roundsOf({ fault, checkLogin, ...exercise }) {
  const agent = { run: async () => ({ ...RUN, fault }), checkLogin };
  return runRounds(
    { agent, slot: { arm: {} }, repairs: 0, now: Date.now, signal: new AbortController().signal },
    {
      stage: (work) => work("Build it.").then(() => []),
      judge: async () => ({ status: "fail", checks: [] }),
      ...exercise,
    },
  );
}

test("a scene that cannot be set is void, but one that breaks during the work is undetermined", async () => {
  expect(await roundsOf({ stage: broken })).toMatchObject({
    status: "void",
    reason: "It broke.",
    tokens: null,
  });
  expect(await roundsOf({ stage: (work) => work("Build it.").then(broken) })).toMatchObject({
    ...{ status: "undetermined", reason: "It broke." },
    ...SPENT,
  });
});

test("checks that cannot be made void nothing", async () => {
  expect(await roundsOf({ judge: broken })).toMatchObject({ status: "undetermined", reason: "It broke." });
});

test("an error of unknown cause is void only if a greeting is refused too, and what was spent still counts", async () => {
  expect(await roundsOf({ fault: UNEXPLAINED, checkLogin: async () => {} })).toMatchObject({
    status: "undetermined",
    reason: UNEXPLAINED.reason,
  });
  expect(await roundsOf({ fault: UNEXPLAINED, checkLogin: broken })).toMatchObject({
    ...{ status: "void", fault: { remedy: "Mend it." } },
    ...SPENT,
  });
});
