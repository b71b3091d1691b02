import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { environmentError } from "../error.ts";
import { MIB } from "./body.ts";
import { type Handler, type Listener, listen, listenerAt } from "./listen.ts";
import { passOn } from "./pass-on.ts";

const LARGEST_GET_BODY = 64 * MIB;
const BODY_HEADER = "x-pdesk-body";

/**
 * As `listen`, but a GET keeps its body, in which search APIs take their query. `Bun.serve` drops it, so node:http
 * takes the port, sets such a body aside, and hands every request on to `Bun.serve`.
 */
export function listenForApi(host: string, port: number, handler: Handler): Listener {
  const bodies = new Map<string, Buffer<ArrayBuffer>>();
  const inner = listen("127.0.0.1", 0, (received) => {
    const body = bodies.get(received.headers.get(BODY_HEADER) ?? "");
    if (!body) return handler(received);
    const headers = new Headers(received.headers);
    headers.delete(BODY_HEADER);
    headers.set("content-length", String(body.length));
    return handler(new Request(received.url, { headers, body, signal: received.signal }));
  });

  async function handOn(incoming: IncomingMessage, outgoing: ServerResponse): Promise<void> {
    const { method, url: path, headers } = incoming;
    const id = crypto.randomUUID();
    const hasGetBody =
      method === "GET" && (Number(headers["content-length"]) > 0 || "transfer-encoding" in headers);
    if (hasGetBody) {
      const chunks: Buffer[] = [];
      let size = 0;
      for await (const chunk of incoming) {
        size += chunk.length;
        if (size <= LARGEST_GET_BODY) chunks.push(chunk);
      }
      if (size > LARGEST_GET_BODY) return void outgoing.writeHead(413).end();
      bodies.set(id, Buffer.concat(chunks));
      delete headers["content-length"];
      delete headers["transfer-encoding"];
      headers[BODY_HEADER] = id;
    }
    const onward = passOn({ port: inner.port, method, path, headers }, outgoing);
    outgoing.on("close", () => bodies.delete(id));
    if (hasGetBody) onward.end();
    else incoming.pipe(onward);
  }

  const outer = createServer(
    { requestTimeout: 0, requireHostHeader: false, keepAliveTimeout: 255_000 },
    (incoming, outgoing) => handOn(incoming, outgoing).catch(() => outgoing.destroy()),
  );
  const address = outer
    .on("error", () => {})
    .listen(port, host)
    .address();
  if (typeof address !== "object" || address === null) {
    inner[Symbol.asyncDispose]();
    // Bun binds at once but tells of a failure only later. `listen` meets the same one, and says what it is.
    listen(host, port, handler)[Symbol.asyncDispose]();
    throw environmentError("port_busy", `Port ${port} on ${host} was busy a moment ago.`, "Try again.");
  }
  return listenerAt(host, address.port, async () => {
    outer.close();
    outer.closeAllConnections();
    await inner[Symbol.asyncDispose]();
  });
}
