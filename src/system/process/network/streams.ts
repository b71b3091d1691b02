import { once } from "node:events";
import { createServer, type ListenOptions, connect as openSocket, type Socket } from "node:net";

export type Connect = (host: string, port: number) => Promise<Socket>;
export type Send = (url: URL, init: BunFetchRequestInit) => Promise<Response>;

/** A side that has finished sending may still be waiting for its answer. */
const STREAM = { allowHalfOpen: true, noDelay: true };

const LONGEST_PEEK = 64 * 1024;

/** Settles once the connection is made or refused. */
export async function connectTo(target: { host: string; port: number } | { path: string }): Promise<Socket> {
  const socket = openSocket({ ...target, ...STREAM });
  await once(socket, "connect");
  return socket.on("error", () => socket.destroy());
}

export interface Forwarder extends Disposable {
  /** Zero for a Unix socket. */
  port: number;
}

/** Listens, and joins each caller to the connection that `onward` makes for it. Disposal ends those too. */
export async function forward(
  at: ListenOptions,
  onward: (caller: Socket) => Promise<Socket>,
): Promise<Forwarder> {
  const callers = new Set<Socket>();
  const server = createServer(STREAM, (caller) => {
    callers.add(caller);
    caller.on("error", () => caller.destroy()).on("close", () => callers.delete(caller));
    Promise.try(onward, caller).then(
      (other) => splice(caller, other),
      () => caller.destroy(),
    );
  });
  await once(server.listen(at), "listening");
  const address = server.address();
  return {
    port: typeof address === "object" && address ? address.port : 0,
    [Symbol.dispose]() {
      server.close();
      for (const caller of callers) caller.destroy();
    },
  };
}

/** Passes bytes both ways until either side is gone. */
export function splice(one: Socket, other: Socket): void {
  for (const [from, to] of [
    [one, other],
    [other, one],
  ] as const) {
    if (from.destroyed) to.destroy();
    from.on("close", () => to.destroySoon()).pipe(to);
  }
}

/** Waits until what the caller has sent is enough to go by, and leaves all of it to be read. */
export function peek(caller: Socket, isEnough: (bytes: Buffer) => boolean): Promise<Buffer> {
  const { promise, resolve, reject } = Promise.withResolvers<Buffer>();
  let bytes = Buffer.alloc(0);
  const take = (chunk: Buffer): void => {
    bytes = Buffer.concat([bytes, chunk]);
    if (!isEnough(bytes) && bytes.length < LONGEST_PEEK) return;
    caller.pause().off("data", take).unshift(bytes);
    resolve(bytes);
  };
  caller.on("data", take).resume();
  caller.once("end", () => reject(new Error("the caller hung up")));
  return promise;
}
