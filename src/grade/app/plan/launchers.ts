import { closeSync, openSync, readSync } from "node:fs";
import { join } from "node:path";
import { shellWord } from "../../../system/shell/word.ts";
import { only, type Project } from "./recipe.ts";

/** How an ELF or Mach-O file begins. */
const MACHINE_CODE = ["7f454c46", "cffaedfe", "cafebabe"];

/** A start command that the app's author wrote down, in any language. */
export function launcherOf(project: Project): string | undefined {
  const script = project.first("start.sh", "run.sh");
  if (script) {
    // The run bit is often lost on the way, so the script's interpreter is called by name.
    const interpreter = /^#!\s*(?:\S*\/env\s+(?:-S\s+)?)?(?:\S*\/)?(.+)/.exec(project.text(script))?.[1];
    return `${interpreter?.trim() ?? "bash"} ./${script}`;
  }
  const web = /^web\s*:\s*(\S.*)$/m.exec(project.text("Procfile"))?.[1];
  if (web) return web.trim();
  const makefile = project.text(project.first("Makefile", "makefile", "GNUmakefile") ?? "");
  const target = ["start", "run", "serve", "dev"].find((name) =>
    new RegExp(`^${name}\\s*:(?!=)`, "m").test(makefile),
  );
  return target && `make ${target}`;
}

export function prebuiltOf(project: Project): string | undefined {
  const files = [".", "./bin"].flatMap((under) => project.files(under).map((name) => `${under}/${name}`));
  const program = only(
    files.filter((path) => project.isProgram(path) && isMachineCode(join(project.folder, path))),
  );
  if (program) return shellWord(program);
  const jar = only(project.files().filter((name) => name.endsWith(".jar")));
  return jar && `java -jar ${shellWord(jar)}`;
}

function isMachineCode(path: string): boolean {
  const start = Buffer.alloc(4);
  const file = openSync(path, "r");
  readSync(file, start);
  closeSync(file);
  return MACHINE_CODE.includes(start.toString("hex"));
}
