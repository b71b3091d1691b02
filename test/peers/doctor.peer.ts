import { expect, test } from "bun:test";
import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { barePath } from "../support/agents.ts";
import { folder, PROJECT, pdesk } from "../support/pdesk.ts";
import { dependencies } from "./package.json";

test("doctor starts the real agents, and reads the login that Codex itself stores", async () => {
  const tools = folder();
  symlinkSync(Bun.which("node"), join(tools, "node"));
  const env = { PATH: barePath(join(PROJECT, ".tools/peers/node_modules/.bin"), tools), HOME: folder() };
  const found = async () => (await pdesk(["doctor", "claude", "codex", "--json"], { env })).json().checks;

  expect((await found()).map(({ observed }) => observed)).toEqual([
    `claude ${dependencies["@anthropic-ai/claude-code"]} started, but has no login that a trial can use.`,
    `codex ${dependencies["@openai/codex"]} started, but has no login that a trial can use.`,
  ]);
  const login = ["codex", "-c", "cli_auth_credentials_store=file", "login", "--with-api-key"];
  await Bun.spawn(login, { env, cwd: env.HOME, stdin: Buffer.from("sk-made-up-7f3a9c1e5b2d") }).exited;
  expect((await found()).map(({ status }) => status)).toEqual(["missing", "ok"]);
  expect((await found())[1].observed).toEndWith(
    `OpenAI (api.openai.com, chatgpt.com), with the API key in ${env.HOME}/.codex/auth.json.`,
  );
});
