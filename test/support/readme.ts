import { readFileSync } from "node:fs";
import { join } from "node:path";
import { PROJECT } from "./pdesk.ts";

export const README = readFileSync(join(PROJECT, "README.md"), "utf8");

export function blocksOf(language) {
  return Array.from(
    README.matchAll(new RegExp(`^\`\`\`${language}\n([^]*?)^\`\`\``, "gm")),
    ([, text]) => text,
  );
}

export const COMMANDS = blocksOf("sh").flatMap((block) => block.trim().split("\n"));
