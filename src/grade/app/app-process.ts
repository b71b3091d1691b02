import { delimiter, join } from "node:path";
import type { PdeskError } from "../../system/error.ts";
import { detail } from "../../system/log.ts";
import { shellCommand } from "../../system/process/child.ts";
import type { Enclosure } from "../../system/process/confinement.ts";
import type { Environment } from "../../system/process/environment.ts";
import { startTree, type Tree, type TreeOptions } from "../../system/process/tree.ts";
import { maskKeys } from "../../system/secrets/mask.ts";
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
  /** What its commands may read besides the folder and their HOME. */
  readable: readonly string[];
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
      readable: place.readable,
      daemons: true,
    },
  );
}

export function runTask(task: Task, place: Place, onLine?: (line: string) => void): AppProcess {
  let fault: PdeskError | undefined;
  const tree = startTree({
    ...commandFor(task, place),
    onLine(raw) {
      const text = Bun.stripANSI(raw);
      fault ??= faultIn(text, task.fetches === true);
      detail(() => `| ${maskKeys(text)}`);
      onLine?.(text);
    },
  });
  return {
    ...tree,
    fault: () => fault,
    lastLines: () =>
      tree
        .lastLines()
        .map((raw) =>
          maskKeys(Bun.stripANSI(raw))
            .replaceAll(`${place.folder}/`, "./")
            .slice(0, LONGEST_LINE)
            .toWellFormed(),
        ),
  };
}

export function shownCommand({ line, cwd }: Task): string {
  return cwd === "." ? line : `(in ${cwd}) ${line}`;
}
