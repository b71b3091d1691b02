// Stands in for cloudflared and for Cloudflare's edge. Started through `standIn` in ./cloudflared.ts.
import { appendFileSync, existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";

const [home, ...argv] = process.argv.slice(2);
const { values: flags, positionals } = parseArgs({
  args: argv,
  allowPositionals: true,
  options: {
    config: { type: "string" },
    url: { type: "string" },
    "grace-period": { type: "string" },
    "no-autoupdate": { type: "boolean" },
  },
});

const read = (name) => readFileSync(join(home, name), "utf8");
const log = (level, text) => console.error(`${new Date().toISOString().slice(0, 19)}Z ${level} ${text}`);
const fail = (text) => {
  console.error(text);
  process.exit(1);
};

const script = JSON.parse(read("script.json"));
const earlierRuns = read("runs.jsonl").split("\n").length - 1;
const behaviour = script[earlierRuns] ?? script.at(-1);
const hostname = `pdesk-stand-in-${process.pid}.trycloudflare.com`;
const userConfig =
  flags.config === undefined && existsSync(join(process.env.HOME ?? "", ".cloudflared/config.yml"));

async function forward(request) {
  if (userConfig) return new Response(null, { status: 404 });
  if (behaviour === "misroutes") return new Response(`Someone else's page at ${request.url}`);
  const { pathname, search } = new URL(request.url);
  const headers = new Headers(request.headers);
  headers.set("host", hostname);
  headers.set("cf-connecting-ip", "203.0.113.7");
  headers.set("x-forwarded-for", "203.0.113.7");
  headers.set("x-forwarded-proto", "https");
  headers.set("cf-ray", "0000000000000000-AKL");
  headers.delete("transfer-encoding");
  const body = request.body ? await request.bytes() : undefined;
  const init = { method: request.method, headers, body, redirect: "manual", decompress: false, proxy: false };
  return fetch(flags.url + pathname + search, init).catch(() => new Response(null, { status: 502 }));
}

const edge = Bun.serve({
  hostname: "127.0.0.1",
  port: 0,
  tls: { cert: read("cert.pem"), key: read("key.pem") },
  async fetch(request) {
    const answer = await forward(request);
    const headers = new Headers(answer.headers);
    headers.set("cf-ray", "0000000000000000-AKL");
    return new Response(answer.body, { status: answer.status, headers });
  },
});

const run = { pid: process.pid, argv, env: process.env, hostname, port: edge.port };
appendFileSync(join(home, "runs.jsonl"), `${JSON.stringify(run)}\n`);

if (positionals.join(" ") !== "tunnel" || !flags.url)
  fail("You did not specify any valid additional argument");
if (process.env.TUNNEL_NAME) fail("failed to create tunnel: no origin certificate");
if (flags.config) log("ERR", `Configuration file ${flags.config} was empty`);
log("INF", "Requesting new quick Tunnel on trycloudflare.com...");

if (behaviour === "offline") {
  fail('failed to request quick Tunnel: Post "https://api.trycloudflare.com/tunnel": dial tcp: no such host');
}
if (behaviour === "rate-limited") {
  const error = "invalid character 'e' looking for beginning of value";
  const fields = `error="${error}" status_code="429 Too Many Requests"`;
  log("ERR", `Error unmarshaling QuickTunnel response: error code: 1015 ${fields}`);
  fail(`failed to unmarshal quick Tunnel: ${error}`);
}

log("INF", `|  https://${hostname}  |`);
if (behaviour === "unregistered") log("ERR", 'Failed to dial a quic connection error="timeout" connIndex=0');
else log("INF", "Registered tunnel connection connIndex=0 event=0 ip=192.0.2.1 location=akl01 protocol=quic");
if (behaviour === "dies-at-once") process.exit(1);
