import { environmentError, type PdeskError } from "../../system/error.ts";
import type { Listening } from "../../system/process/sockets.ts";

const IN_USE = /EADDRINUSE|AddrInUse|address (already )?in use|port \d+ (is|was) (already )?in use/i;
const MOVES_ON = /\b(try|retry|fall|instead|another one)/i;
const PORT = /(?:\bport\W{1,3}|[\d\]:t ]:|', )(\d{2,5})\b/gi;
const MOST_PORTS = 100;

export interface ClashWatch {
  onLine(line: string): void;
  /** For an app that is up: the error if some part of it gave up on a port that another program has. */
  lostPort(own: readonly Listening[]): PdeskError | undefined;
  /** For a start that failed, once its processes are gone: a port that is free by then was the app's own. */
  clash(exitCode?: number): PdeskError | undefined;
}

/** Follows an app's output for signs that it lost a port to another program. */
export function watchForClash(portsInUse: () => number[]): ClashWatch {
  let [complained, movedOn] = [false, false];
  const blamed = new Set<number>();
  const announced = new Set<number>();
  return {
    onLine(line) {
      const complaint = IN_USE.test(line);
      complained ||= complaint;
      movedOn ||= complained && MOVES_ON.test(line) && !/^\s*at /.test(line);
      const list = complaint ? blamed : /listen|running|serving|ready/i.test(line) ? announced : undefined;
      if (list && list.size < MOST_PORTS) for (const [, port] of line.matchAll(PORT)) list.add(Number(port));
    },
    lostPort(own) {
      if (!complained || movedOn) return undefined;
      const taken = portsInUse().find((port) => blamed.has(port) && !own.some((one) => one.port === port));
      return taken === undefined ? undefined : portTaken(taken);
    },
    clash(exitCode) {
      // Python's complaint does not name the port.
      if (complained && blamed.size === 0) return portTaken();
      // Express hands a failed `listen` to the callback that prints the URL, and then ends as if all were well.
      if (!complained && exitCode !== 0) return undefined;
      const taken = portsInUse().find((port) => (complained ? blamed : announced).has(port));
      return taken === undefined ? undefined : portTaken(taken);
    },
  };
}

function portTaken(port?: number): PdeskError {
  const problem = `Another program has ${port ? `port ${port}, which` : "the port that"} the app listens on, so it was not judged.`;
  return environmentError(
    "app_port_busy",
    problem,
    "Stop that program (the app itself, perhaps) and check again.",
  );
}
