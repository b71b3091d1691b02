import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Installs } from "../../serve/docs/installs.ts";
import { rehosted } from "../../serve/docs/skills.ts";
import { KNOWN_AGENTS } from "./index.ts";

/** For a command that pdesk does not know, which is told of them by variables. */
const FOR_ANY_AGENT = { skills: ".agents/skills", instructions: ".agents/AGENTS.md" };

export interface ToInstall extends Installs {
  /** Puts the sandbox in place of production hosts. */
  rehost(text: string): string;
}

/**
 * Writes an arm's skills and instructions to a new HOME, for every known agent, since a command may start any of them.
 * There they are no part of the work, and a starter's own files stand beside them. Gives the variables that name them.
 */
export function install(home: string, { skills, instructions, rehost }: ToInstall): Record<string, string> {
  const write = (path: string, content: string | Uint8Array, executable = false): void => {
    mkdirSync(dirname(join(home, path)), { recursive: true });
    writeFileSync(join(home, path), content, { mode: executable ? 0o755 : 0o644 });
  };
  const places = [FOR_ANY_AGENT, ...KNOWN_AGENTS.map((agent) => agent.home)];
  for (const folder of new Set(places.map((place) => place.skills)))
    for (const { name, files } of skills)
      for (const file of files) write(join(folder, name, file.name), rehosted(file, rehost), file.executable);
  if (instructions) for (const place of places) write(place.instructions, rehost(instructions.text));
  return {
    ...(skills.length > 0 && { PDESK_SKILLS: join(home, FOR_ANY_AGENT.skills) }),
    ...(instructions && { PDESK_INSTRUCTIONS: join(home, FOR_ANY_AGENT.instructions) }),
  };
}
