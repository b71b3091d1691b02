import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { shellWord } from "../../system/shell/word.ts";

export interface VariablesFile extends AsyncDisposable {
  path: string;
}

/** For a shell to read, so that no value has to be printed. It lies outside the trial, and goes when pdesk does. */
export function variablesFile(variables: Record<string, string>): VariablesFile | undefined {
  const lines = Object.entries(variables).map(([name, value]) => `export ${name}=${shellWord(value)}\n`);
  if (lines.length === 0) return undefined;
  const folder = scratchFolder();
  const path = join(folder.path, "variables.sh");
  writeFileSync(path, lines.join(""), { mode: 0o600 });
  return { ...folder, path };
}
