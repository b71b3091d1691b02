import { readFileSync } from "node:fs";
import { join } from "node:path";

/** A macro, run at build time. The script is not imported, because the DOM's types cannot share a program with Bun's. */
export function pageScript(): string {
  return new Bun.Transpiler({ loader: "ts" }).transformSync(
    readFileSync(join(import.meta.dir, "in-page/script.ts")),
  );
}
