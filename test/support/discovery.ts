import { readFileSync } from "node:fs";
import { join } from "node:path";
import { shellWord } from "../../src/system/shell/word.ts";
import { parallel } from "./parallel.ts";
import { folder, pdesk } from "./pdesk.ts";
import { puppet } from "./puppet.ts";
import { localServer } from "./webhooks.ts";

export const TARGET = "@quill/relay-kit";
export const ROUNDUP = "https://roundup.example/sockets";
export const GUIDE = "https://plainsock.example/guide";

const PAGES = [
  {
    url: ROUNDUP,
    title: "Realtime libraries compared",
    date: "2026-03-01",
    text: "For a shared page, try RelayKit or plainsock.",
  },
  { url: GUIDE, title: "Plainsock guide", text: "A minimal websocket server, in the news. <b>Small</b>." },
];
const PUBLISHED = { [TARGET]: ["2.0.0", "2.1.0"], plainsock: ["1.4.2"], "tiny-build": ["3.0.0"] };

/** A fictional web and an npm registry, both on loopback. `env` points pdesk at them. */
export function discoveryWorld() {
  const web = parallel({ pages: PAGES });
  const registry = localServer((request) => {
    const name = decodeURIComponent(new URL(request.url).pathname.slice(1));
    const versions = PUBLISHED[name];
    if (name === "flaky") return new Response("", { status: 503 });
    if (!versions) return Response.json({ error: "Not found" }, { status: 404 });
    return Response.json({
      name,
      "dist-tags": { latest: versions.at(-1) },
      versions: Object.fromEntries(versions.map((version) => [version, { name, version }])),
    });
  });
  return {
    web,
    env: { ...web.env, npm_config_registry: registry.url },
    async [Symbol.asyncDispose]() {
      await web[Symbol.asyncDispose]();
      await registry[Symbol.asyncDispose]();
    },
  };
}

const calling = (name, args) => {
  const call = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: args } };
  return `curl -s -H content-type:application/json -d ${shellWord(JSON.stringify(call))} "$PDESK_SEARCH_MCP_URL"; echo\n`;
};

/** Lines of an agent's script. */
export const searching = (query) => calling("web_search", { query });
export const opening = (url) => calling("open_page", { url });
export const writing = (files) =>
  Object.entries(files)
    .map(([path, content]) => {
      const text = typeof content === "string" ? content : JSON.stringify(content);
      return `mkdir -p "$(dirname ${path})"; printf %s ${shellWord(text)} > ${path}\n`;
    })
    .join("");

/** The files of an app that imports one package, as installed at that version. */
export const appOn = (name, version, more = {}) => ({
  "package.json": { dependencies: { [name]: `^${version}` } },
  "package-lock.json": { packages: { [`node_modules/${name}`]: { version } } },
  "src/app.ts": `import { serve } from "${name}";\nserve();`,
  ...more,
});

/** Runs discovery with an agent that runs one script in each attempt. */
export async function discoveryRun(
  world,
  scripts,
  { args = ["--target", TARGET], cwd = folder(), env } = {},
) {
  await using agent = puppet((_, index) => scripts[Math.min(index, scripts.length - 1)]);
  const result = await pdesk(["run", "team-room", "--discovery", ...agent.flag, "--out", "out", ...args], {
    cwd,
    env: { ...world.env, ...env },
  });
  const read = (path) => readFileSync(join(cwd, "out", path), "utf8");
  return { ...result, cwd, read, heard: agent.heard };
}
