import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

export const CLAUDE_WEB_TOOLS = ["WebFetch", "WebSearch"];
export const CODEX_WITHOUT_WEB = { web_search: "disabled" };

const SETTINGS = {
  ".claude/settings.json": JSON.stringify({ permissions: { deny: CLAUDE_WEB_TOOLS } }),
  ".codex/config.toml": `web_search = "${CODEX_WITHOUT_WEB.web_search}"`,
  ".gemini/settings.json": JSON.stringify({ tools: { exclude: ["google_web_search", "web_fetch"] } }),
};

/** A command or an adapter starts its agent with flags of its own, so the new HOME's settings have to say it. */
export function switchOffWebTools(home: string): void {
  for (const [file, text] of Object.entries(SETTINGS)) {
    mkdirSync(dirname(join(home, file)), { recursive: true });
    writeFileSync(join(home, file), `${text}\n`);
  }
}
