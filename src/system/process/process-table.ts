import { askSystem } from "./ask-system.ts";
import { HAS_PROCFS, procNames, procText, statFields } from "./procfs.ts";

export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  /** It has ended, and waits to be collected by its parent. */
  zombie: boolean;
  /** Processor time so far, in hundredths of a second. */
  cpu: number;
  /** Whether its arguments or environment hold the mark. A process that is older than this one need not be asked. */
  carries(mark: string): boolean;
}

export function processTable(): ProcessRow[] {
  return HAS_PROCFS ? tableFromProcfs() : tableFromPs();
}

export function tableFromProcfs(): ProcessRow[] {
  const ownStart = Number(statFields(procText("self/stat"))[19]);
  return procNames("").flatMap((name) => {
    const stat = /^\d+$/.test(name) ? procText(`${name}/stat`) : "";
    if (stat === "") return [];
    const fields = statFields(stat);
    return {
      pid: Number(name),
      parent: Number(fields[1]),
      group: Number(fields[2]),
      // A process whose first thread has ended shows as a zombie while its other threads run on.
      zombie: fields[0] === "Z" && fields[17] === "1",
      cpu: Number(fields[11]) + Number(fields[12]),
      carries: (mark) =>
        Number(fields[19]) >= ownStart &&
        ["environ", "cmdline"].some((file) => procText(`${name}/${file}`).includes(mark)),
    };
  });
}

export function tableFromPs(): ProcessRow[] {
  const withEnvironment = process.platform === "darwin" ? ["-axwwE"] : ["axwwe"];
  const columns = ["pid", "ppid", "pgid", "stat", "time", "command"].flatMap((name) => ["-o", `${name}=`]);
  return parsePs(askSystem(["ps", ...withEnvironment, ...columns]));
}

export function parsePs(output: string): ProcessRow[] {
  const rows = output.matchAll(/^ *(\d+) +(\d+) +(\d+) +(\S+) +(?:\d+-)?([\d:.]+) +(.*)$/gm);
  return Array.from(rows, ([, pid, parent, group, state = "", time = "", command = ""]) => ({
    pid: Number(pid),
    parent: Number(parent),
    group: Number(group),
    zombie: state.startsWith("Z"),
    cpu: Math.round(time.split(":").reduce((seconds, part) => seconds * 60 + Number(part), 0) * 100),
    carries: (mark) => command.includes(mark),
  }));
}
