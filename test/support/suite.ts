import { readFileSync } from "node:fs";
import { join } from "node:path";
import { folder, pdesk } from "./pdesk.ts";

const API = `
const parcels = [{ to: "Oslo", weight_grams: 900 }, { to: "Lima", weight_grams: 200 }];
require("node:http").createServer((request, response) => {
  const sorted = request.url.includes("sort_by=weight") ? parcels.toReversed() : parcels;
  response.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify(sorted));
}).listen(process.env.PORT, "127.0.0.1");
`;

const OPENAPI = {
  openapi: "3.0.3",
  info: { title: "Post", version: "1" },
  servers: [{ url: "/v1" }],
  paths: {
    "/parcels": {
      get: {
        operationId: "listParcels",
        parameters: [{ name: "sort_by", in: "query", schema: { type: "string" } }],
        responses: { 200: { description: "The parcels" } },
      },
    },
  },
};

/** Its install writes a new stamp each time, so two copies with one stamp come from one install. */
function sdkTarball() {
  const postinstall = `node -e "fs.writeFileSync('stamp', crypto.randomUUID())"`;
  const root = folder({
    "package/package.json": JSON.stringify({ name: "post-sdk", version: "1.0.0", scripts: { postinstall } }),
    "package/index.js": `
      exports.stamp = require("node:fs").readFileSync(__dirname + "/stamp", "utf8");
      exports.list = (query = "") => fetch(process.env.POST_URL + "/v1/parcels" + query).then((answer) => answer.json());`,
  });
  return Bun.spawnSync(["tar", "-czC", root, "package"]).stdout;
}

export const MANIFEST = { name: "shop", scripts: { test: "node --test" } };
export const LABEL = 'exports.label = (parcel) => "To " + parcel.to;\n';
export const LABEL_TEST = `const { label } = require("../label.js");
require("node:test")("labels a parcel", () => require("node:assert").equal(label({ to: "Rome" }), "To Rome"));
`;

const listing = (query, then) =>
  `fetch(process.env.POST_URL + "/v1/parcels${query}").then((answer) => answer.json()).then(${then});\n`;
const PRINT = '(all) => console.log(all.map(require("./label.js").label).join("\\n"))';
export const SORTED = listing("?sort_by=weight", PRINT);
export const UNSORTED = listing("", PRINT);
export const COUNT = listing("", '(all) => console.log(all.length + " parcels")');

export const SORT_TASK = {
  id: "sort",
  prompt: "Have `node sort.js` print my parcels, the lightest first. The docs are at {url}.",
  reference: "apps/sorted",
  wrong: ["apps/unsorted"],
  outcomes: [
    { title: "Lists parcels", evidence: [{ run: "node sort.js", calls: "listParcels" }] },
    {
      title: "Sorts by weight",
      pages: ["parcels.md"],
      evidence: [{ run: "node sort.js", inOrder: ["Lima", "Oslo"] }],
    },
  ],
};
export const COUNT_TASK = {
  id: "count",
  prompt: "Have `node count.js` say how many parcels I have. The docs are at {url}.",
  outcomes: [{ title: "Counts parcels", evidence: [{ run: "node count.js", text: "2 parcels" }] }],
};

/** The folder `post` holds two tasks on one starter. With `sdk`, the starter has a package to install. */
export function postSuite(changes = {}, files = {}, { sdk = false } = {}) {
  const scenario = {
    name: "post",
    docs: { folder: "docs", openapi: "openapi.json" },
    api: { command: "exec node api.js", baseUrlVariable: "POST_URL" },
    arms: ["html"],
    starter: "shop",
    tasks: [SORT_TASK, COUNT_TASK],
    ...changes,
  };
  const dependencies = sdk ? { "post-sdk": "file:vendor/sdk.tgz" } : undefined;
  const all = {
    "scenario.yaml": JSON.stringify(scenario),
    "openapi.json": JSON.stringify(OPENAPI),
    "api.js": API,
    "docs/index.md": "# Post\n\nSee [parcels](parcels.md).\n",
    "docs/parcels.md": "# Parcels\n\nGET /v1/parcels?sort_by=weight gives the lightest first.\n",
    "shop/package.json": JSON.stringify({ ...MANIFEST, dependencies }),
    "shop/label.js": LABEL,
    "shop/test/label.test.js": LABEL_TEST,
    ...(sdk && { "shop/vendor/sdk.tgz": sdkTarball() }),
    "apps/sorted/sort.js": SORTED,
    "apps/unsorted/sort.js": UNSORTED,
    ...files,
  };
  return folder(Object.fromEntries(Object.entries(all).map(([path, content]) => [`post/${path}`, content])));
}

/** A line of an agent's script that writes a file. */
export const writing = (path, text) => `echo ${Buffer.from(text).toString("base64")} | base64 -d > ${path}\n`;

export const runSuite = (cwd, agent, ...more) => pdesk(["run", "post", ...agent.flag, ...more], { cwd });
export const solving = ({ prompt }) =>
  prompt.includes("sort.js") ? writing("sort.js", SORTED) : writing("count.js", COUNT);
export const submitted = (cwd, { trial }, path, number = 1) =>
  readFileSync(join(cwd, "out", trial, `submissions/${number}`, path), "utf8");
