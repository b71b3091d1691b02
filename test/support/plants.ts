import { appendFileSync, cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";

const LIBRARY = join(import.meta.dir, "../../eval-data/lending-library");

export const READER = `cmd:node ${join(import.meta.dir, "reader/agent.mjs")}`;

/** One fault in the lending library's docs. */
export interface Plant {
  changes: [file: string, from: RegExp | string, to: string][];
}

const INDEX = "index.md";
const LOANS = "guides/loans.mdx";
const MEMBERS = "guides/members.md";
const SEARCHING = "guides/searching.mdx";
const WRITING = "guides/writing.mdx";

function changed(page: string, ...changes: [RegExp | string, string][]): Plant {
  return { changes: changes.map(([from, to]) => [page, from, to]) };
}

/** Out of the navigation, and out of the text of each file that links to it. */
function unlinked(page: string, ...linking: string[]): Plant {
  const name = /(\w+)\.mdx?$/.exec(page)?.[1];
  const link = new RegExp(
    String.raw`\[([^\]]*)\]\([^)]*guides/${name}[^)]*\)|\[([^\]]*)\]\(\./${name}[^)]*\)`,
  );
  const hiding: Plant["changes"][number] = page.endsWith("x")
    ? [page, "---\n", "---\nhidden: true\n"]
    : [page, /^/, "---\nhidden: true\n---\n"];
  return {
    changes: [hiding, ...linking.map((file): typeof hiding => [file, link, "$1$2"])],
  };
}

export const PLANTS: Record<string, Plant> = {
  "missing-check": changed(LOANS, [/ {2}<Step title="Check[\s\S]*?<\/Step>\n/, ""]),
  "wrong-fields": changed(MEMBERS, [/([`"])name\1/g, "$1fullName$1"]),
  "unlinked-searching": unlinked(SEARCHING, INDEX, "../openapi.yaml"),
};

/** A copy of the scenario in `folder`, with the plant in its only docs. */
export function withPlant(folder: string, plant?: Plant): string {
  cpSync(LIBRARY, folder, { recursive: true });
  if (plant) writeChanged(plant, join(folder, "docs"));
  // The team's own index, which lists every guide whatever the navigation does.
  const guides = [SEARCHING, WRITING, MEMBERS, LOANS].map((file) => `- [${file}](${file})\n`);
  writeFileSync(join(folder, "llms.txt"), `# Shelfmark API\n\n- [Start](${INDEX})\n${guides.join("")}`);
  const file = join(folder, "scenario.yaml");
  writeFileSync(file, readFileSync(file, "utf8").replace("\ndocs:\n", "\ndocs:\n  llms: llms.txt\n"));
  return folder;
}

/** A copy with healthy docs as the arm `html`, and an arm of edits for each plant. */
export function withArms(folder: string, names: readonly string[]): string {
  withPlant(folder);
  const arms = names.map((name) => {
    const files = writeChanged(PLANTS[name] as Plant, join(folder, name, "docs"));
    const docs = files.includes("../openapi.yaml") ? { openapi: `${name}/openapi.yaml` } : undefined;
    return { name, edits: `${name}/docs`, docs };
  });
  appendFileSync(join(folder, "scenario.yaml"), `\narms: ${JSON.stringify(["html", ...arms])}\n`);
  return folder;
}

function writeChanged({ changes }: Plant, docs: string): string[] {
  const texts = new Map<string, string>();
  for (const [file, from, to] of changes) {
    const before = texts.get(file) ?? readFileSync(join(LIBRARY, "docs", file), "utf8");
    const after = before.replace(from, to);
    if (after === before) throw new Error(`${file} no longer holds ${from}`);
    texts.set(file, after);
  }
  for (const [file, text] of texts) {
    mkdirSync(dirname(join(docs, file)), { recursive: true });
    writeFileSync(join(docs, file), text);
  }
  return [...texts.keys()];
}
