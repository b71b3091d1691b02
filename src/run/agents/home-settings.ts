import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { JsonObject } from "../../system/json.ts";
import { KNOWN_AGENTS } from "./index.ts";
import type { Provider } from "./provider.ts";

/** A command or an adapter starts its agent with flags of its own, so the new HOME's files have to say all this. */
export function writeSettings(home: string, providers: readonly Provider[], hasSearchTools: boolean): void {
  const files: Record<string, JsonObject> = Object.assign(
    {},
    ...KNOWN_AGENTS.map((agent) => agent.home.settings({ hasSearchTools })),
  );
  for (const [file, settings] of providers.flatMap(({ settings = {} }) => Object.entries(settings)))
    files[file] = { ...settings, ...files[file] };
  for (const [file, settings] of Object.entries(files)) {
    const text = file.endsWith(".toml") ? Bun.TOML.stringify(settings) : JSON.stringify(settings);
    mkdirSync(dirname(join(home, file)), { recursive: true });
    writeFileSync(join(home, file), text ?? "", { mode: 0o600 });
  }
}
