import { describe, expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { newCertificateAuthority } from "../src/system/http/certificate-authority.ts";
import { connectTo } from "../src/system/process/network/streams.ts";
import { startWebProxy } from "../src/system/process/network/web-proxy.ts";
import { scenario } from "./support/acme.ts";
import { programs, run } from "./support/agents.ts";
import { CONFINES, folder, pdesk } from "./support/pdesk.ts";
import { writing } from "./support/shop.ts";
import { localServer } from "./support/webhooks.ts";

const API = "https://api.acme.example";
const GET = "curl -sS --max-time 20";
const fetching = (url) => `fetch("${url}").then((answer) => answer.text()).then(console.log)`;

function ordersApi() {
  return localServer(async (request) => {
    const { pathname, origin } = new URL(request.url);
    if (pathname.endsWith("/orders/latest")) return Response.redirect(`${origin}/v1/orders/7`, 302);
    const said = `${request.headers.get("authorization") ?? "orders"} at ${pathname}${await request.text()}`;
    return new Response(said, { headers: { "access-control-allow-origin": "*" } });
  });
}

/** The user's own proxy, behind which every host is one https server with the user's own authority. */
async function madeUpWeb() {
  const authority = await newCertificateAuthority(Date.now());
  const tls = await authority.issue(["*.acme.example"]);
  const server = Bun.serve({ hostname: "127.0.0.1", port: 0, tls, fetch: () => new Response("REAL") });
  const asked = [];
  const proxy = await startWebProxy((host) => {
    asked.push(host);
    return connectTo({ host: "127.0.0.1", port: server.port });
  });
  const [url, file] = [
    `http://127.0.0.1:${proxy.port}`,
    `${folder({ "ca.pem": authority.certificate })}/ca.pem`,
  ];
  return {
    asked,
    env: { HTTP_PROXY: url, HTTPS_PROXY: url, SSL_CERT_FILE: file, NODE_EXTRA_CA_CERTS: file },
    async [Symbol.asyncDispose]() {
      proxy[Symbol.dispose]();
      await server.stop(true);
    },
  };
}

const outcomesOf = (steps) =>
  Object.entries(steps).map(([title, step]) => ({ title, pages: ["index.md"], evidence: [step] }));

async function check(steps, app, { api, flags = [] } = {}) {
  await using upstream = ordersApi();
  await using web = await madeUpWeb();
  const acme = scenario({ api: { upstream: upstream.url, ...api }, config: { outcomes: outcomesOf(steps) } });
  const checked = await pdesk(["check", acme, folder(app), "--port", "0", "--json", ...flags], {
    env: web.env,
  });
  expect(checked.stdout, checked.stderr).not.toBe("");
  expect(web.asked).toEqual([]);
  const { checks, warnings } = checked.json();
  const seen = checks.map(({ name, status, observed }) => [name, `${status}: ${observed}`]);
  return { passed: checked.code === 0, warnings, seen: Object.fromEntries(seen) };
}

describe.if(CONFINES)("a production host", () => {
  test.concurrent("leads to the sandbox while the agent works and while its app is graded", async () => {
    await using upstream = ordersApi();
    await using web = await madeUpWeb();
    const script = `#!/bin/sh
      for words in "${API}/v1/orders" "-d =new http://api.acme.example/v1/orders" "https://acme.example/help/keys" \\
        "https://acme.example/help/llms.txt" "https://acme.example/pricing" "https://mirror.acme.example/kit"; do
        ${GET} -o /dev/null -w '%{http_code} ' $words
      done
      node -e '${fetching("https://mirror.acme.example/kit")}'
      cat "$SSL_CERT_FILE" "$(dirname "$SSL_CERT_FILE")"/* | grep -c 'PRIVATE KEY'
      ${writing({ "app.js": fetching(`${API}/v1/orders`) })}`;
    const outcomes = outcomesOf({ lists: { run: "node app.js", calls: "listOrders", text: "orders at" } });
    const acme = scenario({ api: { upstream: upstream.url }, config: { outcomes } });
    const agent = `cmd:${programs({ "agent.sh": script })}/agent.sh`;
    const { attempts, fileOf, out, stderr } = await run(
      [acme, "--agent", agent, "--arms", "html,none", "--allow", "api.acme.example"],
      { home: folder({ ".npmrc": "registry=https://mirror.acme.example/\n" }), env: web.env },
    );
    const said = Object.fromEntries(
      attempts.map((each) => [each.arm, [each.status, fileOf(each, "stdout.txt")]]),
    );
    expect(said, stderr).toEqual({
      html: ["pass", "200 200 200 404 403 200 REAL\n0\n"],
      none: ["pass", "200 200 404 404 403 200 REAL\n0\n"],
    });
    expect(new Set(web.asked)).toEqual(new Set(["mirror.acme.example"]));
    const logged = Bun.JSONL.parse(readFileSync(join(out, "trials/html-1.log"), "utf8"))
      .filter(({ evt }) => /^(api|docs)_request$/.test(evt))
      .map(({ method, path, status }) => `${method ?? path} ${status}`);
    expect(logged).toEqual(["listOrders 200", "createOrder 200", "/docs/keys 200", "/docs/llms.txt 404"]);
  });

  test.concurrent("is trusted by the usual clients, and keeps a call's credentials, body and place", async () => {
    const calls = "listOrders";
    const key = '{ headers: { authorization: "Key" } }';
    const python = `import urllib.request as u; print(u.urlopen("${API}/v1/orders").read())`;
    const { passed, seen } = await check(
      {
        ...(Bun.which("python3") && { python: { run: `python3 -c '${python}'`, calls } }),
        noVariables: { run: `env -i ${GET} ${API}/v1/orders`, calls },
        redirect: {
          run: `node -e 'fetch("${API}/v1/orders/latest", ${key}).then(async (a) => console.log(a.url, await a.text()))'`,
          text: `${API}/v1/orders/7 Key at`,
        },
        upload: { run: `seq 500000 | ${GET} --data-binary @- ${API}/v1/orders | tail -1`, text: 500000 },
        getBody: {
          run: `${GET} -X GET -d q=a ${API}/v1/orders`,
          calls: { operation: calls, with: { q: "a" } },
        },
        wildcard: { run: `${GET} https://eu.acme.example:8443/v1/orders`, calls },
        local: { run: `${GET} http://127.0.0.1:7700/v1/orders`, calls },
      },
      { "app.js": "" },
      {
        api: { mount: "/api", hosts: [`${API}/v1`, "https://*.acme.example:8443", "http://localhost:7700"] },
      },
    );
    expect(passed, JSON.stringify(seen, null, 1)).toBe(true);
  });

  test.concurrent("is reached from the app's page too, and leaves the app its usual port", async () => {
    const page = `<script>fetch("${API}/v1/orders").then(async (a) => document.body.append(await a.text()))</script>`;
    const server = `require("http").createServer((_, answer) =>
      answer.setHeader("content-type", "text/html").end(${JSON.stringify(`<body>${page}`)})).listen(3000)`;
    const { passed, seen } = await check(
      { page: { calls: "listOrders", text: "orders at" } },
      { "server.js": server },
      { api: { hosts: [API, "http://localhost:3000"] } },
    );
    expect(passed, seen.page).toBe(true);
  });

  const LISTS = { lists: { run: "node app.js", calls: "listOrders" } };
  const WITH_SDK = {
    "package.json": JSON.stringify({ scripts: { build: "true" } }),
    "vendor/sdk.js": `exports.host = "${API}"`,
    "app.js": 'new (require("./vendor/sdk.js").Client)()',
  };

  test.concurrent("that an SDK names excuses no failure, except unconfined", async () => {
    const [confined, open] = await Promise.all([
      check(LISTS, WITH_SDK),
      check(LISTS, WITH_SDK, { flags: ["--unconfined"] }),
    ]);
    expect(confined).toMatchObject({
      seen: { lists: expect.stringMatching(/^fail: .*not a constructor/) },
      warnings: [],
    });
    expect(open.seen.lists).toMatch(/^undetermined: .*vendor\/sdk.js names api.acme.example/);
  });

  test.concurrent.each([
    [
      "trusts only authorities of its own",
      `require("https").get("${API}/v1/orders", { ca: require("tls").rootCertificates })`,
      "may not trust",
    ],
    ["calls a host that is not listed", fetching("https://eu.acme.example/v1/orders"), "add it to api.hosts"],
  ])("an app that %s is undetermined, and the result says why", async (_, source, words) => {
    const { seen, warnings } = await check(LISTS, { "app.js": source });
    expect([seen.lists, warnings]).toEqual([
      expect.stringMatching(/^undetermined/),
      [expect.stringContaining(words)],
    ]);
  });
});
