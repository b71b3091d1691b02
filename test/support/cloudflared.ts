import { chmodSync, readFileSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";
import { folder } from "./pdesk.ts";

let certificate = null;

function makeCertificate() {
  const cwd = folder();
  // The LibreSSL of macOS would spell the curve out, which TLS refuses.
  const curve = "-pkeyopt ec_paramgen_curve:prime256v1 -pkeyopt ec_param_enc:named_curve";
  const request = `req -x509 -newkey ec ${curve} -nodes -days 2`;
  const names = "-subj /CN=pdesk-test -addext subjectAltName=DNS:*.trycloudflare.com";
  const made = Bun.spawnSync(`openssl ${request} ${names} -keyout key.pem -out cert.pem`.split(" "), { cwd });
  if (!made.success) throw new Error(`openssl failed: ${made.stderr}`);
  return Object.fromEntries(
    ["cert.pem", "key.pem"].map((name) => [name, readFileSync(join(cwd, name), "utf8")]),
  );
}

export function isRunning(pid) {
  const state = Bun.spawnSync(["ps", "-o", "stat=", "-p", String(pid)])
    .stdout.toString()
    .trim();
  return state !== "" && !state.startsWith("Z");
}

/**
 * A cloudflared that forwards real traffic on loopback. Run pdesk with its `env`, and reach the public URL with
 * its `fetch`. Both go through a proxy that knows only the stand-in's names, so none is ever looked up.
 *
 * `script` is what each start does, the last one repeating: `works`, `offline`, `rate-limited`, `dies-at-once`,
 * `misroutes`, or `unregistered`. `proxy` is `works`, `refuses` or `hangs`.
 */
export async function standIn({ script = ["works"], proxy = "works" } = {}) {
  certificate ??= makeCertificate();
  const program = join(import.meta.dir, "cloudflared-program.ts");
  const home = folder({
    ...certificate,
    "script.json": JSON.stringify(script),
    "runs.jsonl": "",
    cloudflared: `#!/bin/sh\nexec "${process.execPath}" "${program}" "\${0%/*}" "$@"\n`,
  });
  chmodSync(join(home, "cloudflared"), 0o755);
  const runs = () => Bun.JSONL.parse(readFileSync(join(home, "runs.jsonl"), "utf8"));

  const lookups = [];
  const sockets = new Set();
  const server = createServer((client) => {
    sockets.add(client);
    client.on("error", () => client.destroy());
    client.once("data", (head) => {
      const hostname = head.toString().match(/^CONNECT (\S+):443 /)?.[1];
      lookups.push(hostname);
      if (proxy === "hangs") return;
      const run = proxy === "works" && runs().find((each) => each.hostname === hostname);
      if (!run) return client.end("HTTP/1.1 403 Forbidden\r\ncontent-length: 0\r\n\r\n");
      const edge = connect(run.port, "127.0.0.1", () => {
        client.write("HTTP/1.1 200 Connection established\r\n\r\n");
        client.pipe(edge).pipe(client);
      });
      sockets.add(edge);
      edge.on("error", () => client.destroy());
    });
  });
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const proxyUrl = `http://127.0.0.1:${server.address().port}`;

  return {
    /** The folder that holds the executable. */
    home,
    env: {
      PDESK_CLOUDFLARED: join(home, "cloudflared"),
      PDESK_TUNNEL_PAUSE_MS: "0",
      HTTPS_PROXY: proxyUrl,
      NODE_EXTRA_CA_CERTS: join(home, "cert.pem"),
    },
    /** Each start so far: `pid`, `argv`, `env`, `hostname`. */
    runs,
    /** The names that the proxy was asked for. */
    lookups,
    fetch: (url, init) =>
      fetch(url, {
        redirect: "manual",
        ...init,
        proxy: { url: proxyUrl, respectNoProxy: false },
        tls: { ca: certificate["cert.pem"] },
      }),
    [Symbol.dispose]() {
      for (const socket of sockets) socket.destroy();
      server.close();
    },
  };
}
