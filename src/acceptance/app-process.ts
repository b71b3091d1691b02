import { delimiter, join } from "node:path";
import type { PdeskError } from "../formats/error.ts";
import { shellCommand } from "../process/child.ts";
import type { Enclosure } from "../process/confinement.ts";
import { startTree, type Tree, type TreeOptions } from "../process/tree.ts";
import type { Environment } from "./environment.ts";
import { faultIn } from "./faults.ts";
import type { Task } from "./plan/plan.ts";

const LONGEST_LINE = 300;

/** Where an app's commands run. */
export interface Place {
  folder: string;
  env: Environment;
  /** Folders of the app to put first on the PATH. */
  bins: readonly string[];
  enclosure: Enclosure;
  /** The app as it was built. A copy's installed programs still name their files there. */
  built: string;
}

export interface AppProcess extends Tree {
  /** The first sign in its output that the machine, and not the app, is at fault. */
  fault(): PdeskError | undefined;
}

export function commandFor({ line, cwd }: Task, place: Place): Omit<TreeOptions, "onLine"> {
  const path = [...place.bins.map((bin) => join(place.folder, bin)), place.env.PATH].join(delimiter);
  return place.enclosure.confine(
    { argv: shellCommand(line), cwd: join(place.folder, cwd), env: { ...place.env, PATH: path } },
    {
      writable: [place.folder, ...(place.env.HOME ? [place.env.HOME] : [])],
      readable: place.built === place.folder ? [] : [place.built],
      daemons: true,
    },
  );
}

export function runTask(task: Task, place: Place, onLine?: (line: string) => void): AppProcess {
  let fault: PdeskError | undefined;
  const tree = startTree({
    ...commandFor(task, place),
    onLine(raw) {
      const text = readable(raw);
      fault ??= faultIn(text, task.fetches === true);
      onLine?.(text);
    },
  });
  return {
    ...tree,
    fault: () => fault,
    lastLines: () => tree.lastLines().map((raw) => cut(readable(raw).replaceAll(`${place.folder}/`, "./"))),
  };
}

export function shownCommand({ line, cwd }: Task): string {
  return cwd === "." ? line : `(in ${cwd}) ${line}`;
}

/** A package tool may print its registry's URL with the password in it, and this output is stored. */
function readable(line: string): string {
  return Bun.stripANSI(line).replace(/(?<=:\/\/)[^\s/@]+@/g, "***@");
}

/** Never in the middle of what may be a secret, since half of one would not be known and masked. */
function cut(line: string): string {
  return line.length > LONGEST_LINE
    ? line.slice(0, LONGEST_LINE).replace(/(?<![\w+/=-])[\w+/=-]{1,200}$/, "")
    : line;
}
