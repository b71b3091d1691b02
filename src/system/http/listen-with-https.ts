import { once } from "node:events";
import type { AddressInfo } from "node:net";
import { createServer } from "node:tls";
import { connectTo, forward, peek, splice } from "../process/network/streams.ts";
import type { Identity } from "./certificate-authority.ts";
import { bindError, type Handler, type Listener, type listen, listenerAt } from "./listen.ts";

const LOOPBACK = "127.0.0.1";
/** The first byte of a TLS greeting. No HTTP verb begins with it. */
const HANDSHAKE = 0x16;

/**
 * As `listening`, but the one port answers https too, for a client that turns every http address into https. The
 * handler cannot tell the two apart, so both get the same bytes, and the addresses in them stay http.
 */
export async function listenWithHttps(
  listening: typeof listen,
  { host, port, identity }: { host: string; port: number; identity: Identity },
  handler: Handler,
): Promise<Listener> {
  await using parts = new AsyncDisposableStack();
  const plain = parts.use(listening(LOOPBACK, 0, handler));
  const secure = createServer({ ...identity, noDelay: true }, (caller) => {
    caller.on("error", () => caller.destroy());
    connectTo({ host: LOOPBACK, port: plain.port }).then(
      (server) => splice(caller, server),
      () => caller.destroy(),
    );
  });
  await once(secure.listen(0, LOOPBACK), "listening");
  parts.defer(() => void secure.close());
  const securePort = (secure.address() as AddressInfo).port;

  const front = await forward({ host, port }, async (caller) => {
    const [first] = await peek(caller, () => true);
    return connectTo({ host: LOOPBACK, port: first === HANDSHAKE ? securePort : plain.port });
  }).catch((error: unknown) => {
    throw bindError(host, port, error);
  });
  parts.use(front);
  const owned = parts.move();
  return listenerAt(host, front.port, () => owned.disposeAsync());
}
