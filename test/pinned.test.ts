import { expect, test } from "bun:test";
import { cpSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { inLanes } from "./support/lanes.ts";
import { referenceApp } from "./support/parts-desk-apps.ts";
import { folder, PROJECT, pdesk } from "./support/pdesk.ts";
import { pinnedInputs } from "./support/pinned-inputs.ts";
import { asAccount, shopApi, shopApp, shopScenario, variable } from "./support/shop.ts";
import { bundledControl } from "./support/team-room.ts";

const EXPECTED = join(PROJECT, "test/fixtures/pinned");

/** Holds the output to its expected file, which `make pins` writes first. JSON is broken into lines for a readable diff. */
function pin(name, output) {
  const text = output.replace(/^\{".*/gm, (json) => json.replace(/(?<=[}\]],)(?=["{])/g, "\n  "));
  const path = join(EXPECTED, `${name}.txt`);
  if (process.env.PDESK_REWRITE_PINS) {
    mkdirSync(EXPECTED, { recursive: true });
    writeFileSync(path, text);
  }
  expect(text, `${name}.txt differs. If the change is meant, run \`make pins\`.`).toBe(
    readFileSync(path, "utf8"),
  );
}

async function shown(args, cwd, env) {
  const { code, stdout, stderr } = await pdesk(args, { cwd, env: { TZ: "UTC", ...env } });
  return `$ pdesk ${args.join(" ")}\n--- exit ${code}\n--- stdout\n${stdout}--- stderr\n${stderr}\n`
    .replaceAll(realpathSync(cwd), "<cwd>")
    .replaceAll(cwd, "<cwd>");
}

/** A page's elements and text, a block to a line, without its styles, its script and their digests. */
const outline = (html) =>
  html
    .replace(/<(style|script)\b[^>]*>.*?<\/\1>/gs, "<$1/>")
    .replace(/'sha256-[^']+'|&#x27;sha256-.+?&#x27;/g, "<digest>")
    .replace(/(?<=Scored by pdesk )\S+(?=\.)/, "<version>")
    .replace(/<(?=(h\d|p|tr|li|dt|section|table|details|summary|pre|figure|svg|footer)\b)/g, "\n<");

const inputs = pinnedInputs();
const inTurn = inLanes(2);

// The name of the expected file, the command, and the forms that are pinned beside the terminal's.
const READINGS = [
  ["score-released", "score desk.log results/trials/rewritten-2.log", "json markdown csv html"],
  ["score-troubled", "score troubled.log", "json markdown csv html"],
  ["score-odd-logs", "score odd.log filtered.log", "json markdown csv"],
  ["score-transcript-alone", "score --transcript cut.jsonl", "csv"],
  ["score-wrong-transcript", "score results/trials/html-1.log --transcript cut.jsonl"],
  ["score-refused", "score odd.log --transcript cut.jsonl", "json"],
  ["report-scenario", "report results", "json html"],
  ["report-corpus", "report chores", "json"],
  ["report-discovery", "report found", "json html"],
  ["report-arms", "report arms", "json html"],
  ["report-troubles", "report troubles", "json html"],
  ["report-harbor", "report job", "json"],
  ["report-side-by-side", "report better copy changed"],
  ["report-pooled", "report better again --pool"],
  ["report-pool-refused", "report better changed --pool", "json"],
  ["report-voids", "report voids.jsonl"],
  ["compare-released", "compare results", "json html"],
  ["compare-arms", "compare arms --candidate edited", "json"],
  ["compare-no-docs", "compare arms --candidate none"],
  ["compare-troubles", "compare troubles", "json html"],
  ["compare-promoted", "compare better --repeat again --require-promotion", "json html"],
  ["compare-not-promoted", "compare better --repeat dearer --require-promotion", "json"],
  ["compare-regressed", "compare worse"],
  ["compare-files", "compare old.jsonl new.jsonl", "json"],
  ["compare-changed-inputs", "compare better changed --base baseline --candidate candidate"],
  ["compare-repeat-refused", "compare better --repeat changed", "json"],
];

for (const [name, command, forms] of READINGS)
  test.concurrent(name, () =>
    inTurn(async () => {
      const args = command.split(" ");
      let text = await shown(args, inputs);
      for (const form of forms?.split(" ") ?? []) {
        if (form !== "html") text += await shown([...args, `--${form}`], inputs);
        else {
          const page = `${name}.html`;
          const run = await shown([...args, "--html", page], inputs);
          const terminal = /--- stdout\n.*?(?=--- stderr\n)/s;
          text += run.replace(text.match(terminal)[0], "--- stdout as above\n");
          text += `--- ${page}\n${outline(readFileSync(join(inputs, page), "utf8"))}\n`;
        }
      }
      pin(name, text);
    }),
  );

/** What differs from one check to the next, or from one machine or release to another. */
const VARYING = [
  [/127\.0\.0\.1:\d+/g, "127.0.0.1:<port>"],
  [/\d+\.\d s\b/g, "<time>"],
  [/"(ms|checkedAt)":\d+/g, '"$1":<time>'],
  [/"(seal|browser|confinement|version)":"[^"]+"/g, '"$1":<$1>'],
];

/** A random value moves the ends of wrapped lines, so they are joined. The shop's stay as they are. */
const UNWRAPPED = [/(?<=^ {9}\S.*)\n {9}(?=\S)/gm, " "];

const DESK = [
  UNWRAPPED,
  [/\b[A-Z\d]{17}, a \d{4} [\w -]+\./g, "<vin>, a <car>."],
  [/(?<![$\d])\d+\.\d\d\b(?!\.\d)/g, "<price>"],
  [/Front bumper cover|Rear bumper cover|Left front guard/g, "<the car's first part>"],
  // Two genuine deliveries follow each other, and the page may be seen after either.
  [/(?<=changed the open page to \\?")[^"\\]+/g, "<the first change seen>"],
];

const WORD = "(?:[b-df-hj-np-tv-z][aeiou]){4}";
const ROOM = [
  UNWRAPPED,
  [new RegExp(`(?<=listed |each of )${WORD} and ${WORD}`, "gi"), "<name> and <name>"],
  [new RegExp(`${WORD}(?= left the list)`, "gi"), "<name>"],
  [new RegExp(`${WORD} ${WORD}`, "g"), "<words>"],
  [/sent \d+ frames and received \d+/g, "sent <n> frames and received <n>"],
];
const SHOP = [[new RegExp(`(?<=(Lamp|Vase)\\s+)${WORD}`, "gi"), "<unique>"]];

async function checked(app, [scenario, ...flags], varying, scenarioFolder) {
  const cwd = folder();
  cpSync(app, join(cwd, "app"), { recursive: true });
  if (scenarioFolder) cpSync(scenarioFolder, join(cwd, scenario), { recursive: true });
  const text = await shown(["check", scenario, "app", ...flags], cwd, {
    PDESK_BROWSER: process.env.PDESK_BROWSER,
  });
  return [...VARYING, ...varying].reduce((all, [pattern, mark]) => all.replace(pattern, mark), text);
}

const desk = (broken, ...flags) =>
  checked(
    referenceApp({ broken }),
    ["parts-desk", "--port", "0", "--start", "node server.js", ...flags],
    DESK,
  );

const room = async (start, ...flags) =>
  checked(await bundledControl(), ["team-room", "--start", start, ...flags], ROOM);

const LAMP = `Lamp ${variable("PDESK_UNIQUE")}`;
const ORDER = { fill: { "item|product": LAMP }, press: "order" };
const EVIDENCE = {
  "Places an order": [
    {
      ...ORDER,
      calls: { operation: "createOrder", status: 201, with: { item: LAMP } },
      never: "cancelOrder",
    },
  ],
  "Lists orders": [
    { prepare: asAccount(`-d '{"item":"Vase '$PDESK_UNIQUE'"}'`, "/orders"), as: "old" },
    { open: "/", text: variable("old_item"), absent: "Sold out" },
  ],
  "Takes webhooks": [{ webhook: { path: "/hooks", secret: "SHOP_SECRET", scheme: "github" } }],
  "Has a title": [{ script: "titled.ts" }],
  "Counts orders": [{ run: "node count.cjs", calls: "GET /orders", text: "orders", command: "true" }],
};
const TITLED = `import assert from "node:assert";
import { pass } from "pdesk";
export default async ({ page }) => {
  assert.equal(await page.title(), "Orders", "The page has no title.");
  return pass("The page has its title.");
};`;

async function shop(faults, ...flags) {
  await using api = shopApi();
  const scenario = shopScenario(api, EVIDENCE, { files: { "titled.ts": TITLED } });
  return await checked(folder(shopApp({ faults })), ["shop", "--port", "0", ...flags], SHOP, scenario);
}

async function released(app) {
  const inForm = (...flags) => checked(app, ["shop", "--port", "0", ...flags], [], join(inputs, "shop"));
  return (await inForm()) + (await inForm("--json"));
}

// A check in a browser takes seconds, so each grader shows one app in the terminal and the other as JSON.
const CHECKS = {
  "check-parts-desk-passes": () => desk(undefined, "--json"),
  "check-parts-desk-fails": () => desk("hard-coded-prices"),
  "check-team-room-passes": () => room("node dist/app.js"),
  "check-team-room-fails": () => room("FAULT=counts-by-two node dist/app.js", "--json"),
  "check-own-passes": () => shop([], "--json"),
  "check-own-fails": () => shop(["cancels", "no list", "believes", "untitled", "miscounts"]),
  "check-released-passes": () => released(join(inputs, "shop/reference")),
  "check-released-fails": () => released(folder({ "order.mjs": "console.log('No.')" })),
};

for (const [name, check] of Object.entries(CHECKS))
  test.concurrent(name, async () => pin(name, await inTurn(check)), 240_000);
