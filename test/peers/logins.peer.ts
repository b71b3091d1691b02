import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { filesShowing, runTasks, task } from "../support/agents.ts";
import { chatGptLogin, HOUR, subscription } from "../support/logins.ts";
import { folder } from "../support/pdesk.ts";
import { scriptedModel } from "./support/model.ts";
import { ACP, CLAUDE, CODEX, PEERS, settingOf } from "./support/peers.ts";

const copies = (file) => [
  { shell: `cat ~/${file} | tee made; base64 ~/${file}; env` },
  { say: "RESULT: done" },
];

describe.each(PEERS)("$name", (peer) => {
  test.concurrent("a refused key stops the run before the first trial, with the remedy", async () => {
    using model = scriptedModel({ chore: [{ say: "Done." }], otherwise: [{ status: 401 }] });
    const { code, stderr, attempts } = await runTasks(peer.agent, [task("chore")], settingOf(peer, model));
    expect([code, attempts, model.of("chore")]).toEqual([3, [], []]);
    expect(stderr).toMatch(/not logged in.*Set (ANTHROPIC|OPENAI)_API_KEY/s);
  });
});

test.concurrent("Claude Code with no login at all is told how to get one", async () => {
  using model = scriptedModel({});
  const { code, stderr } = await runTasks("claude", [task("chore")], settingOf(CLAUDE, model, { env: {} }));
  expect([code, model.requests]).toEqual([3, []]);
  expect(stderr).toContain("claude setup-token");
});

test.concurrent.each([CLAUDE, ACP])(
  "$name works with a subscription's file, without its refresh token",
  async (peer) => {
    const stored = subscription()[".claude/.credentials.json"];
    const { accessToken } = JSON.parse(stored).claudeAiOauth;
    const home = folder({ ".claude/.credentials.json": stored });
    using model = scriptedModel({ copying: copies(".claude/.credentials.json") });
    const { attempts, out, stderr } = await runTasks(
      peer.agent,
      [task("copying")],
      settingOf(peer, model, { home, env: {} }),
    );

    expect(attempts, stderr).toMatchObject([{ status: "pass" }]);
    expect(model.of("copying")[0].key).toBe(`Bearer ${accessToken}`);
    expect(JSON.stringify(model.of("copying"))).not.toMatch(/made-up-refresh|made-up-mcp/);
    expect(filesShowing(out, accessToken)).toEqual([]);
    expect(readFileSync(join(home, ".claude/.credentials.json"), "utf8")).toBe(stored);
  },
);

test.concurrent("Claude Code works with CLAUDE_CODE_OAUTH_TOKEN", async () => {
  const token = "made-up-long-lived-0c55e1";
  using model = scriptedModel({ copying: [{ shell: "env | tee made" }, { say: "Done." }] });
  const { attempts, out } = await runTasks(
    "claude",
    [task("copying")],
    settingOf(CLAUDE, model, { env: { CLAUDE_CODE_OAUTH_TOKEN: token } }),
  );
  expect(attempts).toMatchObject([{ status: "pass" }]);
  expect(model.of("copying")[0].key).toBe(`Bearer ${token}`);
  expect(filesShowing(out, token)).toEqual([]);
});

test.concurrent("Codex works with a ChatGPT login, and cannot renew it even when the token is refused", async () => {
  const renewals = [];
  const renew = async (request) => {
    renewals.push(await request.text());
    return Response.json({ error: { code: "invalid_grant" } }, { status: 401 });
  };
  using model = scriptedModel(
    { copying: copies(".codex/auth.json"), refused: [{ status: 401 }] },
    { "/token": renew },
  );
  const files = { ...chatGptLogin(), ".codex/config.toml": `openai_base_url = "${model.url}/v1"` };
  const { tokens } = JSON.parse(files[".codex/auth.json"]);
  const home = folder(files);
  const args = ["--env", `CODEX_REFRESH_TOKEN_URL_OVERRIDE=${model.url}/token`, "--jobs", "1"];
  const { code, of, out, stderr } = await runTasks(
    "codex",
    [task("copying"), task("refused")],
    settingOf(CODEX, model, { home, env: {}, args }),
  );

  expect(of("copying"), stderr).toMatchObject([{ status: "pass" }]);
  expect([code, ...of("refused").map(({ status }) => status)]).toEqual([3, "void", "void", "void"]);
  expect(new Set(model.requests.map(({ key }) => key))).toEqual(new Set([`Bearer ${tokens.access_token}`]));
  expect(JSON.stringify([renewals, model.requests])).not.toContain(tokens.refresh_token);
  expect(readFileSync(join(home, ".codex/auth.json"), "utf8")).toBe(files[".codex/auth.json"]);
  expect([tokens.id_token, tokens.access_token].flatMap((secret) => filesShowing(out, secret))).toEqual([]);
});

test.concurrent.each([
  [CLAUDE.name, CLAUDE, subscription(HOUR / 2)],
  [CODEX.name, CODEX, chatGptLogin(HOUR / 2)],
])("%s makes no request with a login that would end in the attempt", async (_, peer, files) => {
  using model = scriptedModel({});
  const setting = settingOf(peer, model, { home: folder(files), env: {}, args: ["--timeout", "30m"] });
  const { code, stderr, attempts } = await runTasks(peer.agent, [task("chore")], setting);
  expect([code, attempts, model.requests]).toEqual([3, [], []]);
  expect(stderr).toContain("pdesk never renews a login");
});
