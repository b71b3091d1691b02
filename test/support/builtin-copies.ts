import { appendFileSync, cpSync } from "node:fs";
import { join } from "node:path";
import { edited } from "./parts-desk-apps.ts";
import { folder, PROJECT } from "./pdesk.ts";

export const NEW_LINE = "Our own words on signing in.";

/** A working folder that holds `mine/`: a built-in scenario under the name "mine", with these edits to its file. */
export function copyOf(id, ...edits) {
  const cwd = folder();
  const mine = join(cwd, "mine");
  cpSync(join(PROJECT, "eval-data", id), mine, { recursive: true });
  edited(mine, ...[[`name: ${id}`, "name: mine"], ...edits].map((edit) => ["scenario.yaml", ...edit]));
  if (id === "parts-desk") appendFileSync(join(mine, "docs/authentication.md"), `\n${NEW_LINE}\n`);
  return cwd;
}
