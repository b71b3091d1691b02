import { copyFileSync, existsSync, lstatSync, mkdirSync, realpathSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { changedSince } from "./changed-files.ts";

/** From a HOME: where agents save their sessions, which show subagents and the usage of each turn. */
const SESSIONS = { claude: ".claude/projects", codex: ".codex/sessions", gemini: ".gemini/tmp" };
const MOST_BYTES = 2 ** 30;

/** Copies the sessions that were saved under a HOME. A link is not followed: the agent may have made it. */
export function copySessions(home: string, into: string): void {
  let room = MOST_BYTES;
  for (const [agent, place] of Object.entries(SESSIONS)) {
    const folder = join(home, place);
    if (!existsSync(folder) || realpathSync(folder) !== folder || !lstatSync(folder).isDirectory()) continue;
    for (const { path, stats } of changedSince(folder, 0)) {
      const name = relative(folder, path);
      const isSession = agent === "gemini" ? /\/chats\/.*\.jsonl?$/.test(name) : name.endsWith(".jsonl");
      if (!isSession || /\/tool-results\//.test(name) || !stats.isFile() || stats.size > room) continue;
      room -= stats.size;
      // Claude Code names a folder after the workspace's path, which says nothing once that is gone.
      const copy = join(into, agent, agent === "claude" ? name.replace(/^[^/]+\//, "") : name);
      mkdirSync(dirname(copy), { recursive: true });
      copyFileSync(path, copy);
    }
  }
}
