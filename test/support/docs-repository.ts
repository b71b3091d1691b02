import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { CONFINES, folder, pdesk } from "./pdesk.ts";
import { COUNT, COUNT_TASK, postSuite, SORT_TASK } from "./suite.ts";

export const PARCELS = `# Parcels

To have the lightest first, send:

\`\`\`sh
curl "https://api.post.example/v1/parcels?sort_by=weight"
\`\`\`

Each parcel has a destination.
`;

/**
 * A builder that believes the page, and a writer that runs $WRITE in its workspace. With $RECOVER, the builder tries the
 * page's path, and finds the right one if that fails. Each run costs 1,000 tokens.
 */
const AGENT = `
const fs = require("node:fs");
const prompt = fs.readFileSync(0, "utf8");
const url = process.env.POST_URL;
const page = (name) => fetch(url + "/docs/" + name).then((answer) => answer.text());
(async () => {
  if (prompt.includes("correcting one fault")) {
    require("node:child_process").execSync(process.env.WRITE ?? "true", { env: { ...process.env, PROMPT: prompt }, stdio: ["ignore", 2, 2] });
  } else if (prompt.includes("sort.js")) {
    const text = await page("parcels");
    let [, path, query = ""] = /(\\/v1\\/\\w+)(\\?\\w+=\\w+)?/.exec(text) ?? [];
    if (text.includes("heaviest")) query = "";
    if (process.env.RECOVER && !(await fetch(url + path + query)).ok) await fetch(url + (path = "/v1/parcels") + query);
    fs.writeFileSync("sort.js", \`fetch(process.env.POST_URL + "\${path}\${query}").then((a) => a.json()).then((all) => all.forEach((p) => console.log(p.to)))\`);
  } else if (prompt.includes("count.js")) {
    await page("counting");
    await page("limits");
    fs.writeFileSync("count.js", ${JSON.stringify(COUNT)});
  }
  const usage = { input_tokens: 900, output_tokens: 100 };
  console.log(JSON.stringify({ type: "system", subtype: "init", session_id: "s", claude_code_version: "2.1.0" }));
  console.log(JSON.stringify({ type: "assistant", session_id: "s", message: { id: "m", role: "assistant", model: "scripted", content: [{ type: "text", text: "Done." }], usage } }));
  console.log(JSON.stringify({ type: "result", subtype: "success", session_id: "s", result: "Done.", usage, total_cost_usd: 0.25 }));
})();
`;

const API = `
const parcels = [{ to: "Oslo" }, { to: "Lima" }];
require("node:http").createServer((request, response) => {
  const isKnown = request.url.startsWith("/v1/parcels");
  const sorted = request.url.includes("sort_by=weight") ? parcels.toReversed() : parcels;
  response.writeHead(isKnown ? 200 : 404, { "content-type": "application/json" }).end(JSON.stringify(isKnown ? sorted : {}));
}).listen(process.env.PORT, "127.0.0.1");
`;

/** One task that lists no page, and no OpenAPI file, so that only a trial can find a wrong request. */
export const WITHOUT_SPEC = {
  docs: { folder: "docs" },
  tasks: undefined,
  prompt: "Write sort.js. See {url}.",
  outcomes: [{ title: "Sorts", evidence: [{ run: "node sort.js", inOrder: ["Lima", "Oslo"] }] }],
};

/** A committed scenario of two tasks, `post`, with a page for each and two that neither lists. */
export function docsRepository(files = {}, changes = {}) {
  const count = { ...COUNT_TASK, outcomes: [{ ...COUNT_TASK.outcomes[0], pages: ["counting.md"] }] };
  const root = postSuite(
    {
      api: { command: "exec node api.js", baseUrlVariable: "POST_URL", hosts: ["https://api.post.example"] },
      test: false,
      tasks: [SORT_TASK, count],
      ...changes,
    },
    {
      "api.js": API,
      "docs/index.md":
        "# Post\n\nSee [parcels](parcels.md), [counting](counting.md), [limits](limits.md) and [us](about.md).\n",
      "docs/parcels.md": PARCELS,
      "docs/counting.md": "# Counting\n\nCount what the list holds.\n",
      "docs/limits.md": "# Limits\n\nThere are none.\n",
      "docs/about.md": "# About\n\nWe carry parcels.\n",
      ...files,
    },
  );
  const home = folder({ "agent/agent.cjs": AGENT });
  const git = (...words) => {
    const who = ["-c", "user.name=Writer", "-c", "user.email=writer@example.invalid"];
    const ran = Bun.spawnSync(["git", ...who, ...words], { cwd: root, env: { PATH: process.env.PATH } });
    if (!ran.success) throw new Error(ran.stderr.toString());
    return ran.stdout.toString();
  };
  const commit = () => git("add", "--all") + git("commit", "--quiet", "--message", "Edit");
  git("init", "--quiet", "--initial-branch", "main");
  commit();
  const read = (name) => readFileSync(join(root, "post", name), "utf8");
  const write = (name, text) => {
    mkdirSync(dirname(join(root, "post", name)), { recursive: true });
    writeFileSync(join(root, "post", name), text);
  };
  return {
    ...{ root, home, git, commit, read, write },
    edit(name, old, text) {
      if (!read(name).includes(old)) throw new Error(`${name} lacks ${old}`);
      write(name, read(name).replace(old, text));
    },
    agent: [
      "--agent",
      `cmd:node ${home}/agent/agent.cjs`,
      "--jobs",
      "2",
      ...(CONFINES ? [] : ["--unconfined"]),
    ],
    pdesk: (...args) => pdesk(args, { cwd: root, env: { HOME: home } }),
  };
}
