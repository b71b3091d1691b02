import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { JsonObject } from "../../system/json.ts";
import type { Provider } from "./provider.ts";

/** What Codex is kept from, however it is started. */
export const CODEX_SWITCHES = {
  web_search: "disabled",
  cli_auth_credentials_store: "file",
  check_for_update_on_startup: false,
  analytics: { enabled: false },
  // A subscription would bring the connectors and plugins of the user's account.
  features: { apps: false, plugins: false },
};

/**
 * The provider runs a search, so no closed network would stop it from finding the published docs. WebFetch runs in the
 * trial, and is off only where pages must be read through pdesk's search tools.
 */
export function claudeWebTools(hasSearchTools: boolean): string[] {
  return hasSearchTools ? ["WebSearch", "WebFetch"] : ["WebSearch"];
}

/** A command or an adapter starts its agent with flags of its own, so the new HOME's files have to say all this. */
export function writeSettings(home: string, providers: readonly Provider[], hasSearchTools: boolean): void {
  const files: Record<string, JsonObject> = {
    ".claude/settings.json": { permissions: { deny: claudeWebTools(hasSearchTools) } },
    ".codex/config.toml": CODEX_SWITCHES,
    // Google's servers do the fetching too.
    ".gemini/settings.json": { tools: { exclude: ["google_web_search", "web_fetch"] } },
  };
  for (const [file, settings] of providers.flatMap(({ settings = {} }) => Object.entries(settings)))
    files[file] = { ...settings, ...files[file] };
  for (const [file, settings] of Object.entries(files)) {
    const text = file.endsWith(".toml") ? Bun.TOML.stringify(settings) : JSON.stringify(settings);
    mkdirSync(dirname(join(home, file)), { recursive: true });
    writeFileSync(join(home, file), text ?? "", { mode: 0o600 });
  }
}
