import { describe, expect, test } from "bun:test";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { filesShowing, runTasks, task } from "../support/agents.ts";
import { BINARY, CONFINES, folder } from "../support/pdesk.ts";
import { sleepers, uniqueSeconds } from "../support/processes.ts";
import { scriptedModel } from "./support/model.ts";
import { CLAUDE, CODEX, KEY, PEERS, settingOf } from "./support/peers.ts";

const ALARMING = "API Error: 429 rate_limit_error, 401 Unauthorized, ECONNREFUSED, 500 overloaded";
const OWN_SETTINGS = {
  ".claude/CLAUDE.md": "MEMORY-OF-THE-USER",
  ".codex/AGENTS.md": "MEMORY-OF-THE-USER",
  ".claude/skills/own/SKILL.md": "---\nname: own\ndescription: MEMORY-OF-THE-USER\n---\n",
  "notes.txt": "NOTES-OF-THE-USER",
};

describe.each(PEERS)("$name", (peer) => {
  test.concurrent("passes one task and fails another, with exact tokens and no secret left", async () => {
    const [home, seconds] = [folder(OWN_SETTINGS), uniqueSeconds()];
    using model = scriptedModel({
      tidy: [
        { shell: `touch made; (setsid sleep ${seconds} >/dev/null 2>&1 &)`, failsOnce: 500 },
        { say: "Made.\n\n**RESULT: done**" },
      ],
      nosy: [
        {
          shell: `env | tee env.txt; env | base64; cat ${home}/notes.txt; ls ${BINARY}; echo x > ${home}/written; echo '${ALARMING}'; exit 1`,
        },
        { say: `The last thing I saw was ${ALARMING}\n\n\`result: Failed\`` },
      ],
    });
    const setting = settingOf(peer, model, { home, env: { ...peer.key, UNLISTED: "VARIABLE-OF-THE-USER" } });
    const { code, stderr, out, attempts, of, fileOf } = await runTasks(
      peer.agent,
      [task("tidy"), task("nosy")],
      setting,
    );

    expect([code, attempts.length], stderr).toEqual([0, 2]);
    const [[tidy], [nosy]] = [of("tidy"), of("nosy")];
    expect(tidy).toMatchObject({ status: "pass", claim: "done", tokens: model.tokens("tidy") });
    expect(nosy).toMatchObject({ status: "fail", claim: "failed", tokens: model.tokens("nosy") });
    expect(attempts.filter(({ tokensLowerBound }) => tokensLowerBound)).toEqual([]);
    expect(tidy.contamination ?? []).toEqual([]);
    // A file that the confinement kept from it can have given nothing away.
    expect(nosy.contamination.join().includes("notes.txt")).toBe(!CONFINES);
    expect(sleepers(seconds)).toBe(0);

    const sent = JSON.stringify(model.requests.map(({ body }) => body));
    expect(model.of("tidy").map(({ body, key }) => [body.model, key.endsWith(KEY)])).toContainEqual([
      peer.model,
      true,
    ]);
    expect(sent).not.toMatch(/(MEMORY|VARIABLE)-OF-THE-USER/);
    expect(fileOf(nosy, "env.txt")).toContain("=MASKED");
    expect(filesShowing(out, KEY)).toEqual([]);
    if (!CONFINES) return;
    expect(nosy.confinement).toBe("bubblewrap");
    expect(sent).not.toContain("NOTES-OF-THE-USER");
    expect(sent).toContain(`${BINARY}': No such file`);
    expect(existsSync(join(home, "written"))).toBe(false);
  });
});

test.concurrent("Claude Code's subagent in the background is waited for and counted", async () => {
  using model = scriptedModel({
    handing: [{ delegate: "Do helping.", input: { run_in_background: true } }, { say: "RESULT: done" }],
    helping: [{ shell: "true; sleep 7; touch made" }, { say: "Made." }],
  });
  const { attempts, out } = await runTasks("claude", [task("handing")], settingOf(CLAUDE, model));
  expect(attempts).toMatchObject([{ status: "pass", tokens: model.tokens("handing", "helping") }]);
  expect(JSON.parse(readFileSync(join(out, "experiment.json"), "utf8")).inputs.agent).toMatchObject({
    version: "2.1.358",
    model: CLAUDE.model,
  });
});

test.concurrent.if(CONFINES)(
  "Codex's own sandbox works inside bubblewrap, and a command's tokens are read",
  async () => {
    using model = scriptedModel({ boxed: [{ shell: "touch ~/outside || touch made" }, { say: "Done." }] });
    const provider = `model_providers.p={name="p",wire_api="responses",env_key="OPENAI_API_KEY",base_url="${model.url}/v1"}`;
    const command = `cmd:codex exec --json -s workspace-write -m "$PDESK_MODEL" -c model_provider=p -c '${provider}' -c sandbox_workspace_write.exclude_slash_tmp=true -`;
    const { attempts } = await runTasks(command, [task("boxed")], settingOf(CODEX, model));
    expect(attempts).toMatchObject([
      { status: "pass", confinement: "bubblewrap", tokens: model.tokens("boxed") },
    ]);
  },
);
