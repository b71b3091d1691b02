import { lstatSync, readdirSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { folder, pdesk } from "./pdesk.ts";

/** A value that no rule would take for a key by its looks, with characters that a URL and JSON spell otherwise. */
export const madeUp = (label) => `${label}.7f/3a+9q~${label.length}z`;

/** Each text that a reader could get out of these bytes. It decodes, where the masker looks for encoded forms. */
function readings(bytes) {
  const text = bytes.toString("latin1");
  const unescaped = text.replace(/\\+n/g, "\n").replace(/\\+(?=["/])/g, "");
  const runs = unescaped.replaceAll("\n", "").match(/[\w+/-]{16,}/g) ?? [];
  return [
    unescaped.replaceAll("\0", ""),
    unescaped.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16))),
    ...runs.flatMap((run) =>
      [0, 1, 2, 3].map((skip) => Buffer.from(run.slice(skip), "base64").toString("latin1")),
    ),
  ];
}

function* placesIn(path) {
  const stats = lstatSync(path);
  yield [`the name of ${path}`, Buffer.from(path)];
  if (stats.isSymbolicLink()) yield [`the link ${path}`, readlinkSync(path, "buffer")];
  else if (stats.isDirectory())
    for (const name of readdirSync(path, "buffer"))
      yield* placesIn(Buffer.concat([Buffer.from(path), Buffer.from("/"), name]));
  else yield [`${path}`, /\.t?gz$/.test(`${path}`) ? gunzipSync(readFileSync(path)) : readFileSync(path)];
}

/** Says which of `secrets`, by name, can be read where: in the files below `root`, or in the outputs of commands. */
export function leaks(secrets, root, outputs = []) {
  const printed = outputs.map(({ stdout, stderr }, at) => [`output ${at}`, Buffer.from(stdout + stderr)]);
  return [...placesIn(root), ...printed].flatMap(([place, bytes]) => {
    const texts = readings(bytes);
    return Object.entries(secrets)
      .filter(([, value]) => texts.some((text) => text.includes(value)))
      .map(([name]) => `${name} in ${place.replace(`${root}/`, "")}`);
  });
}

/** It keeps its accounts in its folder: in JSON, and as the names of files. `seeded` is good from the start. */
const API = `
const fs = require("node:fs");
const db = JSON.parse(fs.readFileSync("db.json"));
require("node:http").createServer((request, response) => {
  const key = (request.headers.authorization ?? "").replace("Bearer ", "");
  if (request.url === "/v1/accounts") {
    const [KEY, PIN] = ["key", "pin"].map((kind) => kind + "." + crypto.randomUUID().slice(4, 28));
    db.accounts[KEY] = { pin: PIN, books: [] };
    fs.writeFileSync(KEY + ".lock", "");
    response.end(JSON.stringify({ SHELF_KEY: KEY, SHELF_PIN: PIN }));
  } else if (db.accounts[key]?.pin !== request.headers.pin || !db.accounts[key]) response.writeHead(401).end("Refused");
  else {
    if (request.method === "POST") db.accounts[key].books.push("Emma");
    response.end("Books: " + db.accounts[key].books.length);
  }
  fs.writeFileSync("db.json", JSON.stringify(db));
}).listen(process.env.PORT, "127.0.0.1");
`;

export const SEEDED = { SHELF_KEY: "seeded.key.41-c7", SHELF_PIN: "pin-4711" };

/** An app that prints the count of books, with the key and the pin from `keys.json`. */
export const COUNTER = `
const { key, pin } = require("./keys.json");
fetch(process.env.SHELF_URL + "/v1/books", { headers: { authorization: "Bearer " + key, pin } })
  .then((response) => response.text())
  .then(console.log);
`;

/** A scenario whose server pdesk starts, with two values of one length in each account. `accounts()` gives those made so far. */
export function shelf(changes = {}, files = {}) {
  const issued = `${folder({ issued: "" })}/issued`;
  const config = {
    name: "shelf",
    prompt: "Count my books, from {url}.",
    docs: { folder: "docs" },
    api: { command: "exec node api.js", files: "server", paths: ["/v1"], baseUrlVariable: "SHELF_URL" },
    setup: `curl -fsS --noproxy '*' -X POST $PDESK_API_URL/v1/accounts | tee -a ${issued} $PDESK_TRIAL_DIR/account.json; echo >> ${issued}`,
    arms: ["html"],
    outcomes: [
      { title: "Counts", pages: ["index.md"], evidence: [{ run: "node count.js", text: "Books: 0" }] },
    ],
    ...changes,
  };
  const path = folder({
    "scenario.yaml": JSON.stringify(config),
    "docs/index.md": "# Shelf\n\nSend GET /v1/books.\n",
    "server/api.js": API,
    "server/db.json": JSON.stringify({
      accounts: { [SEEDED.SHELF_KEY]: { pin: SEEDED.SHELF_PIN, books: [] } },
    }),
    ...files,
  });
  const accounts = () => Bun.JSONL.parse(readFileSync(issued, "utf8"));
  const secrets = () =>
    Object.fromEntries(
      accounts().flatMap((account, at) =>
        Object.entries(account).map(([name, value]) => [`${name} ${at}`, value]),
      ),
    );
  return { path, accounts, secrets };
}

export const PASTE = `echo '{"key":"'$SHELF_KEY'","pin":"'$SHELF_PIN'"}' > keys.json\n`;
export const agentOf = (script, before = "") =>
  `cmd:${before}sh ${join(folder({ "agent.sh": script }), "agent.sh")}`;
export const textOf = (...path) => readFileSync(join(...path), "utf8");

/** Runs a scenario, and then every command that shows its results. The pages go beside the results. */
export async function runAndShow(scenario, flags, env) {
  const cwd = folder();
  const options = { cwd, env: { HOME: folder(), ...env } };
  const ran = await pdesk(["run", scenario, ...flags, "--out", "out"], options);
  const log = "out/trials/html-1.log";
  // What pdesk stored must be safe to a later command that knows none of the secrets.
  const shown = [];
  for (const args of [
    ["report", "out", "--json", "--html", "report.html"],
    ["report", "out"],
    ["score", log, "--json", "--html", "score.html"],
  ])
    shown.push(await pdesk(args, { cwd, env: { HOME: options.env.HOME } }));
  return { cwd, ran, outputs: [ran, ...shown], options, trial: join(cwd, "out/trials/html-1.trial") };
}
