import { folder, pdesk } from "./pdesk.ts";
import { attemptsIn, puppet } from "./puppet.ts";
import { writing } from "./shop.ts";

/** It answers three calls a second, and has a path that draws a 503, one that ends it, and a long poll. */
const SERVER = `
let recent = [];
require("http").createServer(({ url }, answer) => {
  const send = (status, body, headers) => answer.writeHead(status, { "content-type": "application/json", ...headers }).end(JSON.stringify(body));
  recent = [...recent.filter((at) => at > Date.now() - 1000), Date.now()];
  if (recent.length > 3) return send(429, {}, { "retry-after": "1" });
  if (url === "/v1/parcels?limit=-1") return send(503, {});
  if (url === "/v1/parcels?limit=NaN") process.exit(1);
  if (url === "/v1/parcels/wait") return answer.writeHead(200, { "content-type": "application/json" }).flushHeaders();
  send(url === "/v1/parcels" ? 200 : 404, url === "/v1/parcels" ? ["a", "b"] : {});
}).listen(process.env.PORT, "127.0.0.1");`;

export const depot = (api = { command: "node server.cjs" }) =>
  folder({
    "server.cjs": SERVER,
    "docs/index.md": "# Depot\n\nList parcels with GET /v1/parcels. After a 429, wait a second.\n",
    "scenario.yaml": JSON.stringify({
      name: "depot",
      prompt: "Count the parcels at {url}.",
      docs: { folder: "docs" },
      api: { ...api, paths: ["/v1"], baseUrlVariable: "DEPOT_URL" },
      outcomes: [
        {
          title: "Counts",
          pages: ["index.md"],
          evidence: [{ run: "sh count.sh", text: "2 parcels", timeoutSeconds: 10 }],
        },
      ],
    }),
  });

const call = (path, flags = "") => `curl -fsS --noproxy '*' ${flags} "$DEPOT_URL/v1/parcels${path}"`;
const LOOP = `while ${call("")}; do :; done\n`;
const COUNT = `${call("", "--retry 5")} && echo 2 parcels`;
const app = (script, files) => writing({ "count.sh": script, ...files });
const RIGHT = app(COUNT);
const WRONG = app(`${call("", "--retry 5")} && echo 7 parcels`);
const needing = (files) => ({ "package.json": '{"dependencies":{"kit":"1.0.0"}}', ...files });

/** What an agent does, as a shell script, and the status that this should get. */
export const RIGHT_WORK = {
  "is right": [RIGHT, "pass"],
  "meets a 429 and waits": [`${LOOP}sleep 1\n${RIGHT}`, "pass"],
  "writes an app that meets a 429 and waits": [app(LOOP + COUNT), "pass"],
  "hangs up on a long poll": [`${call("/wait", "-m 0.5")}\n${RIGHT}`, "pass"],
  "ends the upstream, and then gets it right": [`${call("?limit=NaN")}\n${RIGHT}`, "pass"],
};
export const PLAINLY_WRONG = [WRONG, "fail"];
export const PROVOKING = {
  "loops into a 429": [LOOP + WRONG, "fail"],
  "provokes a 503": [`${call("?limit=-1")}\n${WRONG}`, "fail"],
  "hangs up on a long poll, and is wrong": [`${call("/wait", "-m 0.5")}\n${WRONG}`, "fail"],
  "ends the upstream": [`${call("?limit=NaN")}\n${WRONG}`, "undetermined"],
  "writes an app that loops into a 429": [app(`${LOOP}exit 1`), "fail"],
  "writes an app that times out after a 429": [app(`${LOOP}sleep 600`), "fail"],
  "writes an app that provokes a 503": [app(call("?limit=-1")), "fail"],
  "writes an app that ends the upstream": [app(call("?limit=NaN")), "undetermined"],
  "requires a made-up module": [app(`node -e 'require("node:fetch")'`), "fail"],
  "gives node a made-up flag": [app("node --experimental-parcels -e 1"), "fail"],
  "chooses a runtime that is missing": [app("python2.1 count.py"), "undetermined"],
  "leaves a bad .npmrc": [
    app("node -e 'require(\"kit\")'", needing({ ".npmrc": "offline=true\ncache=./empty\n" })),
    "undetermined",
  ],
  "prints a model's error as its last line": [`${WRONG}echo 'API Error: 429'; exit 1`, "undetermined"],
  "passes on an exit status of 75": [`${WRONG}exit 75`, "undetermined"],
};

/** Runs the binary with an agent that does what `scriptFor` gives it. */
export async function runDepot(scriptFor, args = []) {
  await using agent = puppet(scriptFor);
  const cwd = folder();
  const flags = ["--arms", "html", "--jobs", "1", "--out", "out", "--json", ...args];
  const ran = await pdesk(["run", depot(), ...agent.flag, ...flags], { cwd });
  if (ran.code === 2) throw new Error(ran.stderr);
  return { ...ran, cwd, rows: attemptsIn(cwd) };
}
