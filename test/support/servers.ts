import { connect } from "node:net";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";

/** A loopback server that keeps each request it gets. */
export function recorder(answer = () => new Response("ok"), port = 0) {
  const requests = [];
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port,
    idleTimeout: 60,
    async fetch(request) {
      const bytes = await request.bytes();
      const { pathname, search } = new URL(request.url);
      const seen = {
        verb: request.method,
        path: pathname,
        search,
        headers: request.headers,
        bytes,
        text: Buffer.from(bytes).toString(),
      };
      requests.push(seen);
      return answer(seen);
    },
  });
  return {
    url: `http://127.0.0.1:${server.port}`,
    port: server.port,
    requests,
    [Symbol.asyncDispose]: () => server.stop(true),
  };
}

export { freePort } from "../../src/system/http/listen.ts";

/** Sends a request line exactly as given, which fetch would tidy. Gives the whole answer but for its date. */
export function rawRequest(url, line, headers = "") {
  const { hostname, port, host } = new URL(url);
  return new Promise((resolve, reject) => {
    let text = "";
    const socket = connect(Number(port), hostname);
    const own = /^host:/im.test(headers) ? "" : `Host: ${host}\r\n`;
    socket.write(`${line} HTTP/1.1\r\n${own}Connection: close\r\n${headers}\r\n`);
    socket.on("data", (chunk) => {
      text += chunk;
    });
    socket.on("close", () => resolve(text.replace(/^date: .*\r\n/im, ""))).on("error", reject);
  });
}

/** The official MCP client. `use` calls a tool and gives `{ text, isError }`. */
export async function mcpClient(url, options) {
  const client = new Client({ name: "pdesk-test", version: "1" }, options);
  await client.connect(new StreamableHTTPClientTransport(new URL(url)));
  const use = async (name, args = {}) => {
    const { content, isError } = await client.callTool({ name, arguments: args });
    return { text: content[0].text, isError: isError === true };
  };
  return { client, use, [Symbol.asyncDispose]: () => client.close() };
}
