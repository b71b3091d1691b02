import type { Socket } from "node:net";
import { codeOf } from "../../error.ts";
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

export interface Callers extends Disposable {
  /** Settles once the servers that listen now can be called. */
  look(): Promise<void>;
  /** The callee's ports that another program of this machine had, and at which callers reached that program. */
  takenPorts(): number[];
}

/** Every app may have taken port 3000, and this machine has only one, so the enclosures share these listeners. */
const doors = new Map<number, Promise<Disposable | undefined>>();
const callees = new Map<Callee, { servers: Listening[]; taken: Set<number> }>();

/** Keeps a listener on this machine's loopback for each port on which the callee has one. */
export function answerCallers(callee: Callee): Callers {
  const known = { servers: [] as Listening[], taken: new Set<number>() };
  const look = async (): Promise<void> => {
    if (!callees.has(callee)) return;
    known.servers = callee.servers();
    arrangeDoors();
    await Promise.all(doors.values());
  };
  callees.set(callee, known);
  const timer = setInterval(look, LOOK_MS);
  return {
    look,
    takenPorts: () => [...known.taken],
    [Symbol.dispose]() {
      clearInterval(timer);
      callees.delete(callee);
      arrangeDoors();
    },
  };
}

function arrangeDoors(): void {
  const wanted = new Set([...callees.values()].flatMap(({ servers }) => servers.map(({ port }) => port)));
  for (const [port, door] of doors) {
    if (wanted.has(port)) continue;
    doors.delete(port);
    door.then((listener) => listener?.[Symbol.dispose]());
  }
  for (const port of wanted) {
    if (doors.has(port)) continue;
    const door = openDoor(port).catch(() => {
      for (const { servers, taken } of callees.values())
        if (servers.some((server) => server.port === port)) taken.add(port);
      // It is tried again at the next look.
      return void doors.delete(port);
    });
    doors.set(port, door);
  }
}

/** An app may give either loopback address as its own. Rejects where another program has the port at one of them. */
async function openDoor(port: number): Promise<Disposable> {
  using listeners = new DisposableStack();
  const at = (host: string): Promise<Forwarder> =>
    forward({ host, port }, (caller) => connectToCallee(caller, port));
  listeners.use(await at("127.0.0.1"));
  // The machine may have no IPv6.
  listeners.use(
    await at("::1").catch((error) => (codeOf(error) === "EADDRINUSE" ? Promise.reject(error) : null)),
  );
  return listeners.move();
}

/** A call that could be meant for either of two trials reaches neither. */
function connectToCallee(caller: Socket, port: number): Promise<Socket> {
  const pid = processAt(caller.remotePort ?? 0, port);
  const folder = /(?:^|\0)PDESK_TRIAL_DIR=([^\0]*)/.exec(pid ? procText(`${pid}/environ`) : "")?.[1];
  const trial = folder && Buffer.from(folder, "latin1").toString();
  const [callee, other] = [...callees.keys()].filter(
    ({ trialFolders }) => !trial || trialFolders.includes(trial),
  );
  const server = callee && !other && callees.get(callee)?.servers.find((each) => each.port === port);
  if (!callee || !server) throw new Error("no trial is known to be meant");
  return callee.connect(EVERY_ADDRESS.get(server.address) ?? server.address, port);
}
