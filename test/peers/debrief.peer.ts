import { expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { run } from "../support/agents.ts";
import { pdesk } from "../support/pdesk.ts";
import { scriptedModel } from "./support/model.ts";
import { CLAUDE, CODEX, PEERS, settingOf } from "./support/peers.ts";

const QUESTION = "Your work is handed in";
const ANSWER = JSON.stringify([{ page: "/docs/webhooks", quote: "hex", kind: "wrong" }]);
const READS = { mcp: "get_doc", input: { page: "/docs/webhooks" } };
const FAILS = { shell: "echo earlier-$((6 * 7)); exit 3" };

async function attemptWith(peer, work, flags) {
  // The question comes first, since its request also holds the task.
  using model = scriptedModel({ [QUESTION]: [{ say: ANSWER }], "Parts Desk": work });
  const { args, env } = settingOf(peer, model, { args: ["--arms", "full", ...flags] });
  const { attempts, out, stderr } = await run(["parts-desk", "--agent", peer.agent, ...args], { env });
  const row = attempts.at(-1);
  const file = join(out, row.trial, "debrief.json");
  const [score] = (await pdesk(["score", join(out, row.log), "--json"])).json().rows;
  return {
    model,
    row,
    score,
    stderr,
    debrief: existsSync(file) ? JSON.parse(readFileSync(file, "utf8")) : null,
  };
}

const figuresOf = ({ row, score }) => ({
  row: [row.status, row.tokens, row.costUsd, row.claim, row.contamination],
  score: [score.tokens, score.docs, score.iterations, score.api, score.completion],
});

test.each(PEERS)("$name is debriefed in the conversation of its work, and no figure moves", async (peer) => {
  const work = [READS, FAILS, { say: "I built nothing.\nRESULT: failed" }];
  const [asked, plain] = await Promise.all(
    [[], ["--no-debrief"]].map((flags) => attemptWith(peer, work, flags)),
  );

  expect(asked.debrief, asked.stderr).toMatchObject({ answer: ANSWER, tokens: asked.model.tokens(QUESTION) });
  const requests = asked.model.of(QUESTION).map(({ body }) => JSON.stringify(body));
  expect(requests).toHaveLength(1);
  for (const earlier of ["Parts Desk", "get_doc", "earlier-42", "I built nothing."])
    expect(requests[0]).toContain(earlier);
  if (peer === CLAUDE) expect(asked.debrief.costUsd).toBeWithin(1e-6, asked.row.costUsd);
  else expect(asked.debrief.costUsd).toBeNull();

  expect([plain.debrief, plain.model.of(QUESTION)]).toEqual([null, []]);
  expect(figuresOf(asked)).toEqual(figuresOf(plain));
  expect(asked.row.tokens).toBe(asked.model.tokens("Parts Desk"));
});

// On a busy machine the ACP adapter can take most of that time to start.
test.concurrent.each([CLAUDE, CODEX])("$name is debriefed after it ran out of time", async (peer) => {
  const { row, debrief, model, stderr } = await attemptWith(
    peer,
    [FAILS, { hang: true }],
    ["--timeout", "20"],
  );
  expect([row.timedOut, debrief?.answer], stderr).toEqual([true, ANSWER]);
  expect(debrief.tokens).toBe(model.tokens(QUESTION));
  expect(JSON.stringify(model.of(QUESTION)[0].body)).toContain("earlier-42");
});
