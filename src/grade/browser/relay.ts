import { type AddressInfo, createServer, type Socket } from "node:net";
import ipaddr from "ipaddr.js";
import { type Connect, connectTo } from "../../system/process/network/streams.ts";

const NO_AUTHENTICATION = Buffer.from([5, 0]);
const CONNECTED = Buffer.from([5, 0, 0, 1, 0, 0, 0, 0, 0, 0]);
const HOST_NAME = 3;

/**
 * A SOCKS5 proxy for one browser context. Being under the browser, it also sees a long poll or an event
 * stream that is already open, and traffic from workers and frames, none of which request routing can hold.
 */
export interface Relay extends Disposable {
  url: string;
  /** How many WebSockets the server has answered. */
  webSockets(): number;
  /** Milliseconds since a byte last passed. */
  idleMs(): number;
  /** Until it is disposed, nothing reaches the browser but what comes on a WebSocket. Requests still go out. */
  holdHttp(): Disposable;
  /** The same, but what comes on a WebSocket waits too, as on a slow network. */
  holdAll(): Disposable;
}

export async function startRelay(
  connect: Connect = (host, port) => connectTo({ host, port }),
): Promise<Relay> {
  const open = new Set<Socket>();
  let held: { waiting: (() => void)[]; all: boolean } | undefined;
  let webSockets = 0;
  let lastByte = performance.now();

  const track = (socket: Socket): Socket => {
    open.add(socket);
    return socket.on("error", () => socket.destroy()).on("close", () => open.delete(socket));
  };
  const carry = (browser: Socket, server: Socket): void => {
    let isWebSocket: boolean | undefined;
    const deliver = (action: () => void): void => {
      lastByte = performance.now();
      if (held && (held.all || !isWebSocket)) held.waiting.push(action);
      else action();
    };
    browser.on("data", () => (lastByte = performance.now())).pipe(server);
    server.on("data", (chunk: Buffer) => {
      if (isWebSocket === undefined) {
        isWebSocket = /^HTTP\/1\.1 101\b/.test(chunk.toString("latin1", 0, 16));
        if (isWebSocket) webSockets++;
      }
      server.pause();
      deliver(() => browser.write(chunk, () => server.resume()));
    });
    for (const ending of ["end", "close"]) server.on(ending, () => deliver(() => browser.end()));
  };
  const hold = (all: boolean): Disposable => {
    const waiting: (() => void)[] = [];
    held = { waiting, all };
    return {
      [Symbol.dispose]() {
        held = undefined;
        for (const action of waiting.splice(0)) action();
      },
    };
  };
  const proxy = createServer({ noDelay: true }, (browser) => {
    track(browser).once("data", () => {
      browser.write(NO_AUTHENTICATION);
      browser.once("data", (request: Buffer) => {
        const target = targetOf(request);
        if (!target) return void browser.destroy();
        connect(target.host, target.port).then(
          (server) => {
            if (browser.destroyed) return void server.destroy();
            browser.on("close", () => server.destroy()).write(CONNECTED);
            carry(browser, track(server));
          },
          () => browser.destroy(),
        );
      });
    });
  });
  await new Promise<void>((resolve, reject) => proxy.on("error", reject).listen(0, "127.0.0.1", resolve));

  return {
    url: `socks5://127.0.0.1:${(proxy.address() as AddressInfo).port}`,
    webSockets: () => webSockets,
    idleMs: () => performance.now() - lastByte,
    holdHttp: () => hold(false),
    holdAll: () => hold(true),
    [Symbol.dispose]() {
      proxy.close();
      for (const socket of open) socket.destroy();
    },
  };
}

/** RFC 1928: version, command, a spare byte and the kind of address, then the address and the port. */
function targetOf(request: Buffer): { host: string; port: number } | undefined {
  const address = request.subarray(4, -2);
  if (request[0] !== 5 || address.length < 2) return undefined;
  const port = request.readUInt16BE(request.length - 2);
  if (request[3] === HOST_NAME) return { host: address.toString("latin1", 1), port };
  return [4, 16].includes(address.length)
    ? { host: ipaddr.fromByteArray([...address]).toString(), port }
    : undefined;
}
