import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PROJECT } from "./pdesk.ts";

export const README = readFileSync(join(PROJECT, "README.md"), "utf8");

/** The small API on which the README and the guides show their output. */
export const EXAMPLE = join(PROJECT, "examples/acme");

export function blocksOf(language, page = README) {
  return Array.from(
    page.matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, "gm")),
    ([, text]) => text,
  );
}

export function commandsOf(page) {
  return blocksOf("sh", page).flatMap((block) => block.trim().split("\n"));
}

export const COMMANDS = commandsOf(README);
