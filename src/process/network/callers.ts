import type { Socket } from "node:net";
import { EVERY_ADDRESS } from "../../http/listen.ts";
import { procText } from "../procfs.ts";
import { type Listening, processAt } from "../sockets.ts";
import { type Connect, type Forwarder, forward } from "./streams.ts";

const LOOK_MS = 500;

/** An enclosure whose servers may be called from outside it, as an API calls an app's webhook receiver. */
interface Callee {
  /** The values of PDESK_TRIAL_DIR that mark its own trial's API. */
  trialFolders: readonly string[];
  servers(): Listening[];
  connect: Connect;
}

/** Every app may have taken port 3000, and this machine has only one, so the enclosures share these listeners. */
const doors = new Map<number, Promise<Forwarder | undefined>>();
const callees = new Map<Callee, Listening[]>();

/** Keeps a listener on this machine's loopback for each port on which the callee has one. */
export function answerCallers(callee: Callee): Disposable & { look(): void } {
  const look = (): void => {
    if (!callees.has(callee)) return;
    callees.set(callee, callee.servers());
    arrangeDoors();
  };
  callees.set(callee, []);
  const timer = setInterval(look, LOOK_MS);
  return {
    look,
    [Symbol.dispose]() {
      clearInterval(timer);
      callees.delete(callee);
      arrangeDoors();
    },
  };
}

function arrangeDoors(): void {
  const wanted = new Set([...callees.values()].flat().map(({ port }) => port));
  for (const [port, door] of doors) {
    if (wanted.has(port)) continue;
    doors.delete(port);
    door.then((listener) => listener?.[Symbol.dispose]());
  }
  for (const port of wanted) {
    if (doors.has(port)) continue;
    // A port that another program has is tried again at the next look.
    const door = forward({ host: "127.0.0.1", port }, (caller) => passOn(caller, port));
    doors.set(
      port,
      door.catch(() => void doors.delete(port)),
    );
  }
}

/** A call that could be meant for either of two trials reaches neither. */
function passOn(caller: Socket, port: number): Promise<Socket> {
  const pid = processAt(caller.remotePort ?? 0, port);
  const folder = /(?:^|\0)PDESK_TRIAL_DIR=([^\0]*)/.exec(pid ? procText(`${pid}/environ`) : "")?.[1];
  const trial = folder && Buffer.from(folder, "latin1").toString();
  const [callee, other] = [...callees.keys()].filter(
    ({ trialFolders }) => !trial || trialFolders.includes(trial),
  );
  const server = callee && !other && callees.get(callee)?.find((each) => each.port === port);
  if (!callee || !server) throw new Error("no trial is known to be meant");
  return callee.connect(EVERY_ADDRESS.get(server.address) ?? server.address, port);
}
