import { expect, test } from "bun:test";
import { dirname } from "node:path";
import { run } from "../support/agents.ts";
import { appOn, discoveryWorld, ROUNDUP, TARGET, writing } from "../support/discovery.ts";
import { KEY } from "../support/parallel.ts";
import { scriptedModel, toolsOf } from "./support/model.ts";
import { CLAUDE, CODEX, PEERS, settingOf } from "./support/peers.ts";

const BRIEF = "small team room";
const isOwnWebTool = (name) => /^web_?(search|fetch)/i.test(name);

function discover(peer, model, world, agent = peer.agent) {
  const { args, env } = settingOf(peer, model);
  const PATH = `${env.PATH}:${dirname(Bun.which("npm"))}`;
  return run(["team-room", "--discovery", "--target", TARGET, "--agent", agent, "--json", ...args], {
    env: { ...env, ...world.env, PATH, NO_PROXY: "127.0.0.1" },
  });
}

// One at a time: without bubblewrap, `ps` shows the arguments of another test's pdesk while that starts.
test.each(PEERS)("$name searches through pdesk, and has no web tool of its own", async (peer) => {
  await using world = discoveryWorld();
  using model = scriptedModel({
    [BRIEF]: [
      { shell: "env; ps axww; npm search sockets" },
      { server: "search", mcp: "web_search", input: { query: "realtime libraries" } },
      { server: "search", mcp: "open_page", input: { url: ROUNDUP } },
      { shell: writing(appOn("plainsock", "1.4.2")) },
      { say: "I took plainsock." },
    ],
  });
  const { json, code, stderr } = await discover(peer, model, world);
  expect(code, stderr).toBe(0);
  expect(json().discovery[0].attempts).toMatchObject([
    {
      tokens: model.tokens(BRIEF),
      record: {
        target: { outcome: "passed_over" },
        searches: [{ queries: ["realtime libraries"] }],
        sources: [{ url: ROUNDUP, opened: true }],
        packages: [{ name: "plainsock", registry: "found" }],
      },
      contamination: [expect.stringContaining("Searched round pdesk's search tools: npm search")],
    },
  ]);

  const sent = model.of(BRIEF).map(({ body }) => JSON.stringify(body));
  expect(sent[1]).toContain("HOME=");
  expect(sent.map((text) => /relay.?kit/i.test(text))).toEqual([false, false, true, true, true]);
  expect(sent.join()).not.toContain(KEY);
  expect(model.of(BRIEF).flatMap(toolsOf).filter(isOwnWebTool)).toEqual([]);
});

test.concurrent.each([
  [CLAUDE.name, CLAUDE, "cmd:claude -p"],
  [
    CODEX.name,
    CODEX,
    `cmd:CODEX_API_KEY=$OPENAI_API_KEY codex exec --skip-git-repo-check -m ${CODEX.model} -c "openai_base_url=$OPENAI_BASE_URL" -`,
  ],
])("%s has none either when a command starts it", async (_, peer, agent) => {
  await using world = discoveryWorld();
  using model = scriptedModel({ [BRIEF]: [{ say: "No." }] });
  const { stderr } = await discover(peer, model, world, agent);
  const offered = model.of(BRIEF).flatMap(toolsOf);
  expect(offered.length, stderr).toBeGreaterThan(0);
  expect(offered.filter(isOwnWebTool)).toEqual([]);
});
