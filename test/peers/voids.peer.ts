import { describe, expect, test } from "bun:test";
import { runTasks, task } from "../support/agents.ts";
import { scriptedModel } from "./support/model.ts";
import { ACP, CLAUDE, CODEX, PEERS, settingOf } from "./support/peers.ts";

const REASONS = { 401: "not logged in", 429: "rate limit", 500: "server error" };

describe.each([CODEX, CLAUDE, ACP])("$name", (peer) => {
  test.concurrent.each([500, 401, 429])(
    "a %d after real work voids the attempt, which is replaced",
    async (status) => {
      using model = scriptedModel({
        chore: [{ shell: "touch made" }, { say: "RESULT: done", failsAttempt: status }],
      });
      const { attempts, stderr } = await runTasks(peer.agent, [task("chore")], settingOf(peer, model));
      expect(attempts, stderr).toMatchObject([
        { status: "void", reason: expect.stringContaining(REASONS[status]) },
        { status: "pass", attempt: 1 },
      ]);
    },
  );
});

const refusal = (status, message, error) => ({ status, message, error });
const NO_USAGE = refusal(400, "You're out of extra usage.");
const DISABLED = refusal(400, "This organization has been disabled.");
const VOIDS = ["void", "void", "void"];

test.concurrent.each(
  [
    [CLAUDE, "no usage left", { ...NO_USAGE, lasts: true }, VOIDS],
    [CLAUDE, "a 400 that a greeting does not get", NO_USAGE, ["undetermined"]],
    [CLAUDE, "a disabled organization", DISABLED, VOIDS],
    [CLAUDE, "a request that is too large", refusal(413, "No.", { type: "request_too_large" }), ["fail"]],
    [ACP, "no usage left", { ...NO_USAGE, lasts: true }, VOIDS],
    [ACP, "a disabled organization", { ...DISABLED, lasts: true }, VOIDS],
    [CODEX, "a plan without it", refusal(429, "No.", { type: "usage_not_included" }), VOIDS],
    [CODEX, "a disabled organization", { ...DISABLED, lasts: true }, VOIDS],
    [CODEX, "a full context", refusal(400, "No.", { code: "context_length_exceeded" }), ["fail"]],
    [CODEX, "a refused prompt", refusal(400, "No.", { code: "invalid_prompt" }), ["fail"]],
  ].map(([peer, what, ...rest]) => [`${peer.name} meets ${what}`, peer, ...rest]),
)("in mid-attempt, %s", async (_, peer, step, statuses) => {
  using model = scriptedModel({ chore: [{ shell: "touch half" }, step] });
  const { attempts, stderr } = await runTasks(peer.agent, [task("chore")], settingOf(peer, model));
  expect(
    attempts.map(({ status }) => status),
    stderr,
  ).toEqual(statuses);
});

describe.each(PEERS)("$name", (peer) => {
  test.concurrent("has failed when it works until time runs out", async () => {
    using model = scriptedModel({ endless: [{ shell: "true" }, { hang: true }] });
    const { attempts } = await runTasks(
      peer.agent,
      [task("endless", { timeoutMs: 15_000 })],
      settingOf(peer, model),
    );
    // On a busy machine a start can take all of the time, and that attempt is void.
    expect(attempts.at(-1)).toMatchObject({ status: "fail", timedOut: true, tokensLowerBound: true });
  });
});

test.concurrent("a model that never answers voids each attempt, until the streak stops the run", async () => {
  using model = scriptedModel({ mute: [{ hang: true }] });
  const { attempts, code } = await runTasks(
    "claude",
    [task("mute", { timeoutMs: 2000 })],
    settingOf(CLAUDE, model),
  );
  expect(code).toBe(3);
  expect(attempts).toMatchObject(
    Array(3).fill({ status: "void", reason: expect.stringContaining("no output from its model") }),
  );
});
