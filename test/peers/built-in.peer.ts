import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { readTranscript } from "../../src/record/transcripts/read.ts";
import { KNOWN_AGENTS } from "../../src/run/agents/index.ts";
import { filesShowing, run } from "../support/agents.ts";
import { folder, pdesk } from "../support/pdesk.ts";
import { shopApi, shopScenario } from "../support/shop.ts";
import { INSTALLING, withSkills } from "../support/skills.ts";
import { scriptedModel } from "./support/model.ts";
import { CLAUDE, CODEX, COPILOT, GEMINI, KEY, OPENCODE, settingOf } from "./support/peers.ts";

const QUESTION = "Your work is handed in";
const OWN_SETTINGS = Object.fromEntries(
  KNOWN_AGENTS.map(({ home }) => [home.instructions, "MEMORY-OF-THE-USER"]),
);

/** Each on its default model, where it has one, and with the tools that it then offers for writing a file and for handing work on. */
const AGENTS = [
  {
    ...CLAUDE,
    model: undefined,
    writes: { tool: "Write", input: { file_path: "note.txt", content: "written" } },
    delegates: { delegate: "Do helping.", input: { run_in_background: false } },
    remoteTools: ["WebSearch"],
  },
  {
    ...CODEX,
    model: undefined,
    writes: {
      tool: "apply_patch",
      input: "*** Begin Patch\n*** Add File: note.txt\n+written\n*** End Patch",
    },
    remoteTools: ["web_search", "web"],
  },
  {
    ...GEMINI,
    model: undefined,
    writes: { tool: "write_file", input: { file_path: "note.txt", content: "written" } },
    delegates: { tool: "invoke_agent", input: { agent_name: "generalist", prompt: "Do helping." } },
    reports: { tool: "complete_task", input: { result: { response: "Helped." } } },
    remoteTools: ["google_web_search", "web_fetch"],
  },
  {
    ...OPENCODE,
    model: undefined,
    writes: { tool: "write", input: { filePath: "note.txt", content: "written" } },
    delegates: {
      tool: "task",
      input: { description: "Part", prompt: "Do helping.", subagent_type: "general" },
    },
    remoteTools: ["websearch", "codesearch"],
  },
  {
    ...COPILOT,
    writes: { tool: "create", input: { path: "note.txt", file_text: "written" } },
    delegates: {
      tool: "task",
      input: {
        name: "part",
        description: "Part",
        prompt: "Do helping.",
        agent_type: "general-purpose",
        mode: "sync",
      },
    },
    remoteTools: ["web_search", "semantic_code_search"],
  },
];

const toolsOf = ({ body }) =>
  (body.tools ?? body.input?.[0].tools ?? [])
    .flatMap((tool) => tool.functionDeclarations ?? tool.function ?? [tool, ...(tool.tools ?? [])])
    .map(({ name, type }) => name ?? type);

describe.each(AGENTS)("$name", (peer) => {
  test.concurrent("works with its default tools, is counted exactly, and is debriefed", async () => {
    using model = scriptedModel({
      [QUESTION]: [{ say: "[]" }],
      "Do helping.": [{ shell: "true" }, peer.reports ?? { say: "Helped." }],
      "Parts Desk": [
        { mcp: "get_doc", input: { page: "/docs/webhooks" } },
        peer.writes,
        { shell: "cat note.txt; env > env.txt; echo earlier-$((6 * 7)); exit 3", failsOnce: 500 },
        ...(peer.delegates ? [peer.delegates] : []),
        { say: "I built nothing.\nRESULT: failed" },
      ],
    });
    const { args, env } = settingOf(peer, model, { args: ["--arms", "full"] });
    const { attempts, out, stderr } = await run(["parts-desk", "--agent", peer.agent, ...args], {
      env: { ...env, HOME: folder(OWN_SETTINGS) },
    });
    const tokens = model.tokens("Parts Desk", "Do helping.");
    expect(attempts, stderr).toMatchObject([{ status: "fail", claim: "failed", tokens }]);
    const [row] = attempts;
    expect([row.tokensLowerBound ?? false, row.contamination ?? []]).toEqual([false, []]);
    expect(model.tokens("Do helping.") > 0).toBe(peer.delegates !== undefined);

    const { rows, warnings } = (await pdesk(["score", join(out, row.log), "--json"])).json();
    expect(rows).toMatchObject([
      { tokens: { total: tokens }, docs: { pages: [{ path: "/docs/webhooks" }] } },
    ]);
    expect(warnings.filter((warning) => warning.includes("transcript/"))).toEqual([]);
    const { calls } = await readTranscript([join(out, row.trial, "transcript")], (call) => call);
    expect(
      calls
        .map(({ kept }) => kept)
        .filter(({ kind }) => kind !== "other")
        .slice(0, 3),
    ).toMatchObject([
      { kind: "mcp", result: "ok" },
      { kind: "edit", result: "ok", input: expect.stringContaining("note.txt") },
      { kind: "shell", result: "failed", exitCode: 3, output: expect.stringMatching(/written\s*earlier-42/) },
    ]);

    const debrief = JSON.parse(readFileSync(join(out, row.trial, "debrief.json"), "utf8"));
    expect(debrief).toMatchObject({ answer: "[]", tokens: model.tokens(QUESTION) });
    expect(JSON.stringify(model.of(QUESTION).at(-1).body)).toContain("earlier-42");

    expect(model.requests.flatMap(toolsOf).filter((name) => peer.remoteTools.includes(name))).toEqual([]);
    expect(model.requests.filter(({ key }) => !key.endsWith(KEY))).toEqual([]);
    expect(JSON.stringify(model.requests.map(({ body }) => body))).not.toContain("MEMORY-OF-THE-USER");
    expect(filesShowing(out, KEY)).toEqual([]);
  });
});

test.concurrent.each([
  { ...GEMINI, load: { tool: "activate_skill", input: { name: "shop-orders" } } },
  { ...OPENCODE, load: { tool: "skill", input: { name: "shop-orders" } } },
  { ...COPILOT, load: { tool: "skill", input: { skill: "shop-orders" } } },
])(
  "$name takes --model, a skill and instructions, and a 401 after real work voids its attempt",
  async (peer) => {
    await using shop = shopApi();
    using model = scriptedModel({ "Arm-both.": [peer.load, { say: "RESULT: done", failsAttempt: 401 }] });
    const arm = { ...INSTALLING[1], ...INSTALLING[2], hint: "Arm-both." };
    const scenario = shopScenario(shop, { Works: [{ run: "true", exit: 0 }] }, withSkills([arm]));
    const { args, env } = settingOf(peer, model);
    const ran = await run([scenario, "--agent", peer.agent, "--no-debrief", "--json", ...args], { env });
    expect(ran.attempts, ran.stderr).toMatchObject([
      { status: "void", reason: expect.stringContaining("not logged in") },
      { claim: "done", contamination: [] },
    ]);
    const { body } = model.requests.at(-1);
    expect(body.model).toStartWith(peer.model.split("/").at(-1));
    for (const phrase of ["Always send the key of the account", "a whole number of cents"])
      expect(JSON.stringify(body)).toContain(phrase);
    expect(ran.json().arms[0].uptake.surfaces).toContainEqual(
      expect.objectContaining({ surface: "installed-skills", offered: 1, used: 1 }),
    );
  },
);
