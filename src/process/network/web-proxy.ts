import type { Socket } from "node:net";
import { plainHost } from "../../http/hosts.ts";
import { type Connect, type Forwarder, forward } from "./streams.ts";

const LONGEST_HEAD = 64 * 1024;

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
    const server = await connect(plainHost(url.hostname), Number(url.port) || (isTunnel ? 443 : 80)).catch(
      async (error: unknown) => {
        await new Promise((sent) =>
          caller.end("HTTP/1.1 403 Closed to this trial\r\n\r\n", () => sent(null)),
        );
        throw error;
      },
    );
    if (isTunnel) caller.write("HTTP/1.1 200 OK\r\n\r\n");
    else {
      const passed = headers.filter((line) => !/^(proxy-|connection:)/i.test(line));
      const head = [`${verb} ${url.pathname}${url.search} ${version}`, "Connection: close", ...passed];
      server.write(`${head.join("\r\n")}\r\n\r\n`, "latin1");
    }
    return server;
  });
}

/** Leaves what follows the head to be read. */
function headOf(caller: Socket): Promise<string> {
  const { promise, resolve, reject } = Promise.withResolvers<string>();
  let bytes = Buffer.alloc(0);
  const take = (chunk: Buffer): void => {
    bytes = Buffer.concat([bytes, chunk]);
    const end = bytes.indexOf("\r\n\r\n");
    if (end === -1 && bytes.length > LONGEST_HEAD) reject(new Error("no request"));
    if (end === -1) return;
    caller.pause().off("data", take);
    if (bytes.length > end + 4) caller.unshift(bytes.subarray(end + 4));
    resolve(bytes.toString("latin1", 0, end));
  };
  caller.on("data", take).once("end", () => reject(new Error("no request")));
  return promise;
}
