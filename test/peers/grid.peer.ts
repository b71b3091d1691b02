import { expect, test } from "bun:test";
import { run } from "../support/agents.ts";
import { folder } from "../support/pdesk.ts";
import { scriptedModel } from "./support/model.ts";
import { CLAUDE, CODEX } from "./support/peers.ts";

const SHOP = folder({
  "scenario.yaml": JSON.stringify({
    name: "shop",
    prompt: "Build a shop on {url}.",
    docs: { folder: "docs" },
  }),
  "docs/index.md": "# Shop\n",
});
const KEYS = { claude: "made-up-key-c1a0de77b2", codex: "made-up-key-c0de41e9f3" };

test("Claude Code and Codex share a run and a budget, each with its own key, hosts and prices", async () => {
  const urls = [];
  const look = {
    get shell() {
      const asks = urls.map((url) => `curl -s -m 5 -o /dev/null -w '%{http_code}\\n' ${url}`);
      return `{ env | grep -oE '^(ANTHROPIC|OPENAI)_BASE_URL'; ${asks.join("; ")}; } > seen.txt`;
    },
  };
  const script = {
    "Your work is handed in": [{ say: "[]" }],
    "Build a shop": [look, { say: "RESULT: done" }],
  };
  using anthropic = scriptedModel(script);
  using openai = scriptedModel(script);
  urls.push(anthropic.url, openai.url);
  const args = [
    ...[SHOP, "--arms", "html", "--agent", "claude", "--agent", "codex", "--budget", "$20", "--json"],
    ...["--model", `claude:${CLAUDE.model}`, "--model", `codex:${CODEX.model}`],
    ...["--env", `ANTHROPIC_API_KEY=${KEYS.claude}`, "--env", `OPENAI_API_KEY=${KEYS.codex}`],
  ];
  const env = { ...CLAUDE.gateway(anthropic), ...CODEX.gateway(openai) };

  const refused = await run(args, { env });
  expect([refused.code, refused.stderr]).toEqual([2, expect.stringContaining("--price codex:")]);
  expect([...anthropic.requests, ...openai.requests]).toEqual([]);

  const prices = ["--price", "codex:input=1,output=1,cache-read=1"];
  const { attempts, fileOf, json, stderr } = await run([...args, ...prices], { env });
  const [ofClaude, ofCodex] = attempts;
  expect(fileOf(ofClaude, "seen.txt"), stderr).toBe("ANTHROPIC_BASE_URL\n404\n000\n");
  expect(fileOf(ofCodex, "seen.txt")).toMatch(/^(OPENAI_BASE_URL\n)?000\n404\n$/);
  const sent = ({ requests }) => [...new Set(requests.map(({ key, body }) => `${key} ${body.model}`))];
  expect(sent(anthropic)).toEqual([`${KEYS.claude} ${CLAUDE.model}`]);
  expect(sent(openai)).toEqual([`Bearer ${KEYS.codex} ${CODEX.model}`]);

  expect(ofCodex.costUsd).toBeCloseTo(openai.tokens("Build a shop") / 1e6, 9);
  const { total } = json().runs[0];
  expect(total.lowerBound).toBe(false);
  expect(total.debriefsUsd).toBeGreaterThan(openai.tokens("Your work is handed in") / 1e6);
  expect(total.costUsd).toBeCloseTo(ofClaude.costUsd + ofCodex.costUsd + total.debriefsUsd, 9);
});
