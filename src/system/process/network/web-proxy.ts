import type { Socket } from "node:net";
import { plainHost } from "../../http/hosts.ts";
import { requireServerName } from "./server-name.ts";
import { type Connect, type Forwarder, forward, peek } from "./streams.ts";

const END_OF_HEAD = "\r\n\r\n";

/**
 * An HTTP proxy on loopback, for a system that can close the network to a program but cannot open it by host name.
 * A connection stays joined to the one host that its first request names.
 */
export function startWebProxy(connect: Connect): Promise<Forwarder> {
  return forward({ host: "127.0.0.1", port: 0 }, async (caller) => {
    const [first = "", ...headers] = (await headOf(caller)).split("\r\n");
    const [verb, target = "", version] = first.split(" ");
    const isTunnel = verb === "CONNECT";
    const url = new URL(isTunnel ? `https://${target}` : target);
    const [host, port] = [plainHost(url.hostname), Number(url.port) || (isTunnel ? 443 : 80)];
    const server = await connect(host, port).catch(async (error: unknown) => {
      await new Promise((sent) => caller.end("HTTP/1.1 403 Closed to this trial\r\n\r\n", () => sent(null)));
      throw error;
    });
    caller.once("close", () => server.destroySoon());
    if (isTunnel) {
      caller.write("HTTP/1.1 200 OK\r\n\r\n");
      await requireServerName(caller, host, port);
    } else {
      const passed = headers.filter((line) => !/^(proxy-|connection:)/i.test(line));
      const head = [`${verb} ${url.pathname}${url.search} ${version}`, "Connection: close", ...passed];
      server.write(head.join("\r\n") + END_OF_HEAD, "latin1");
    }
    return server;
  });
}

/** Leaves what follows the head to be read. */
async function headOf(caller: Socket): Promise<string> {
  const end = (await peek(caller, (bytes) => bytes.includes(END_OF_HEAD))).indexOf(END_OF_HEAD);
  if (end === -1) throw new Error("no request");
  return (caller.read(end + END_OF_HEAD.length) as Buffer).toString("latin1", 0, end);
}
