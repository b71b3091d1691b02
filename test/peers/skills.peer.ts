import { expect, test } from "bun:test";
import { run } from "../support/agents.ts";
import { shopApi, shopScenario } from "../support/shop.ts";
import { INSTALLING, withSkills } from "../support/skills.ts";
import { scriptedModel } from "./support/model.ts";
import { ACP, CLAUDE, CODEX, settingOf } from "./support/peers.ts";

const BY_TOOL = { tool: "Skill", input: { skill: "shop-orders" } };
const STARTER = {
  "app/AGENTS.md": "This project indents with three spaces.\n",
  "app/CLAUDE.md": "This project indents with three spaces.\n",
};
const PHRASES = {
  listed: "- shop-orders:",
  skill: "Always send the key of the account as a bearer token.",
  instructions: "Every price in the shop is a whole number of cents.",
  starter: "This project indents with three spaces.",
};

test.concurrent.each([
  { ...CLAUDE, load: BY_TOOL },
  { ...ACP, load: BY_TOOL },
  // Codex has no tool for it, and tells its model to read the file.
  { ...CODEX, load: { shell: "cat ~/.agents/skills/shop-orders/SKILL.md" } },
])("$name loads an arm's skill and instructions, beside a starter's own", async (peer) => {
  await using shop = shopApi();
  const arms = INSTALLING.map((arm) => (arm === "html" ? { name: "plain" } : arm)).map((arm) => ({
    ...arm,
    hint: `Arm-${arm.name}.`,
  }));
  const script = [peer.load, { say: "I built nothing." }];
  using model = scriptedModel(Object.fromEntries(arms.map(({ hint }) => [hint, script])));
  const outcomes = { Works: [{ run: "true", exit: 0 }] };
  const scenario = shopScenario(shop, outcomes, { ...withSkills(arms, STARTER), starter: "app" });
  const { args, env } = settingOf(peer, model);
  const ran = await run([scenario, "--agent", peer.agent, "--no-debrief", "--json", ...args], { env });
  expect(ran.code, ran.stderr).toBe(0);

  const sent = (arm, at) => {
    const body = JSON.stringify(model.of(`Arm-${arm}.`).at(at).body);
    return Object.keys(PHRASES).filter((name) => body.includes(PHRASES[name]));
  };
  expect([sent("plain", -1), sent("skill", 0), sent("skill", -1), sent("guide", 0)]).toEqual([
    ["starter"],
    ["listed", "starter"],
    ["listed", "skill", "starter"],
    ["instructions", "starter"],
  ]);
  expect(ran.json().arms.map(({ uptake }) => uptake.surfaces.slice(5))).toEqual([
    [],
    [{ surface: "installed-skills", offered: 1, used: 1, triedWhileOff: 0 }],
    [{ surface: "instructions", offered: 1, used: 1, triedWhileOff: 0 }],
  ]);
  expect(ran.attempts.map((attempt) => ran.fileOf(attempt, "changes.diff") ?? "")).toEqual(["", "", ""]);
  expect(ran.attempts.flatMap(({ contamination = [] }) => contamination)).toEqual([]);
});
