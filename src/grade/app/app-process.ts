import { delimiter, join } from "node:path";
import type { PdeskError } from "../../system/error.ts";
import { detail } from "../../system/log.ts";
import { shellCommand } from "../../system/process/child.ts";
import type { Enclosure } from "../../system/process/confinement.ts";
import type { Environment } from "../../system/process/environment.ts";
import { startTree, type Tree, type TreeOptions } from "../../system/process/tree.ts";
import { maskKeys } from "../../system/secrets/mask.ts";
import { faultIn } from "./faults.ts";
import type { AppCommand } from "./plan/plan.ts";

const LONGEST_LINE = 300;

/** Where an app's commands run. */
export interface RunLocation {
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

export function confinedCommand(
  { line, cwd }: AppCommand,
  location: RunLocation,
): Omit<TreeOptions, "onLine"> {
  const path = [...location.bins.map((bin) => join(location.folder, bin)), location.env.PATH].join(delimiter);
  return location.enclosure.confine(
    { argv: shellCommand(line), cwd: join(location.folder, cwd), env: { ...location.env, PATH: path } },
    {
      writable: [location.folder, ...(location.env.HOME ? [location.env.HOME] : [])],
      readable: location.readable,
      daemons: true,
    },
  );
}

export function startCommand(
  command: AppCommand,
  location: RunLocation,
  onLine?: (line: string) => void,
): AppProcess {
  let fault: PdeskError | undefined;
  const tree = startTree({
    ...confinedCommand(command, location),
    onLine(raw) {
      const text = Bun.stripANSI(raw);
      fault ??= faultIn(text, command.fetches === true);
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
            .replaceAll(`${location.folder}/`, "./")
            .slice(0, LONGEST_LINE)
            .toWellFormed(),
        ),
  };
}

export function shownCommand({ line, cwd }: AppCommand): string {
  return cwd === "." ? line : `(in ${cwd}) ${line}`;
}
