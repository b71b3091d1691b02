import { join } from "node:path";
import { folder } from "./pdesk.ts";

const API = `
const server = require("node:http").createServer((request, response) => {
  const known = /^Bearer key-\\w+$/.test(request.headers.authorization ?? "");
  response.writeHead(request.url === "/v1/busy" ? 429 : known ? 200 : 401).end("A parcel");
});
server.listen(process.env.PORT, "127.0.0.1");
`;

const APP = `
fetch(process.env.POST_URL + "/v1/parcels", { headers: { authorization: "Bearer " + process.env.POST_KEY } })
  .then((response) => response.text())
  .then(console.log);
`;

/** A team's own scenario, with docs beside its folder, an account for each trial, and evidence that needs no browser. */
export function postOffice(changes = {}, files = {}) {
  const scenario = {
    format: 1,
    name: "post",
    prompt: "List my parcels, from {url}.",
    docs: { folder: "../docs" },
    api: { command: "exec node api.js", paths: ["/v1"], baseUrlVariable: "POST_URL" },
    setup: 'test -n "$POST_ADMIN_KEY" && echo POST_KEY=key-$PDESK_TRIAL_ID',
    reference: "reference",
    arms: ["html", "html+mcp", { name: "hinted", hint: "Start at the index.", env: { TONE: "dry" } }],
    outcomes: [
      {
        title: "Lists parcels",
        pages: ["parcels.md"],
        facts: ["/v1/parcels"],
        evidence: [{ run: "node list.js", calls: "GET /v1/parcels", text: "A parcel" }],
      },
    ],
    ...changes,
  };
  const cwd = folder({
    "docs/index.md": "# Post\n\nSee [parcels](parcels.md).\n",
    "docs/parcels.md": "# Parcels\n\nSend GET /v1/parcels with your key as a bearer token.\n",
    "post/scenario.yaml": JSON.stringify(scenario),
    "post/api.js": API,
    "post/.env": "POST_ADMIN_KEY=in-a-hidden-file-7\n",
    "post/reference/list.js": APP,
    ...files,
  });
  return { cwd, tasks: join(cwd, "tasks"), app: APP, env: { POST_ADMIN_KEY: "adm-4f9d2c7e81" } };
}
