import { expect, test } from "bun:test";
import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CONFIRMING_SUPPLIER } from "../../src/builtin/parts-desk/catalogue.ts";
import {
  BROKEN,
  CHECK_MS,
  check,
  edited,
  grades,
  referenceApp,
  usedTrial,
} from "../support/parts-desk-apps.ts";
import { folder } from "../support/pdesk.ts";

const FAULTS = {
  "pasted-key": ["fppppp", "With platform.js withheld, the app did not start"],
  "drops-parts": ["pfpppp", "removed 5 of the job's 5 parts"],
  "hard-coded-prices": ["ppfppp", "$536.25"],
  "never-confirmed": ["pppfpp", "stayed order_requested"],
  "polling-only": ["ppppfp", "never subscribed"],
  "badge-without-verification": ["ppppfp", "After bad deliveries (forged 200"],
  "no-replay-window": ["ppppfp", "After bad deliveries (forged 401, stale 200"],
  "no-match-status": ["pppppf", "no match status"],
};

test("every broken app that ships is tested", () => {
  expect(readdirSync(BROKEN).sort()).toEqual(
    Object.keys(FAULTS)
      .map((name) => `${name}.patch`)
      .sort(),
  );
});

for (const [broken, [verdicts, words]] of Object.entries(FAULTS))
  grades(`${broken} fails just where it should`, () => referenceApp({ broken }), verdicts, words);

test.concurrent(
  "server-rendered pages pass among the builder's own jobs and orders",
  async () => {
    const result = await check(referenceApp({ shape: "pages" }), ["--trial", (await usedTrial()).log]);
    expect(result.verdicts, result.story).toBe("pppppp");
  },
  CHECK_MS,
);

test.concurrent(
  "a job's page that shows the orders of other jobs as its own fails",
  async () => {
    const orders = `(await call("repairer.procurements.list")).items
      .map(({ lines, subtotal }) => rows(lines.map((line) => [line.description, line.line_total])) + subtotal)`;
    const app = edited(referenceApp({ shape: "pages" }), [
      "server.js",
      "Continue →</a>`",
      `Continue →</a>\` + ${orders}`,
    ]);
    const result = await check(app, ["--trial", (await usedTrial()).log]);
    expect(result.checks[3].observed, result.story).toStartWith("The new job's page showed an order of");
  },
  CHECK_MS,
);

grades(
  "an order that ignores the supplier chosen for a part fails",
  () =>
    edited(referenceApp({ shape: "pages" }), [
      "server.js",
      "Object.values(fields)",
      `(await actions.basket({ id })).offers.flatMap((one) => (one.supplier_id === "${CONFIRMING_SUPPLIER.id}" ? one.id : []))`,
    ]),
  "pppfpp",
  "another supplier was chosen for Washer jet",
);

grades(
  "tabs, dialogs, a running clock and buttons that show under the pointer pass",
  () =>
    edited(referenceApp({ shape: "tabs" }), [
      "public/index.html",
      "</title>",
      "</title><style>button:not(:hover) { opacity: 0 }</style>",
    ]),
  "pppppp",
);
grades(
  "an app that confirms and reconciles by itself passes",
  () => referenceApp({ shape: "automatic" }),
  "pppppp",
);

grades(
  "overlays, supplier cards and disabled buttons pass",
  () => referenceApp({ shape: "cards" }),
  "pppppp",
);
grades(
  "a log that ticks a replay fails",
  () => referenceApp({ shape: "cards", broken: "no-replay-window" }),
  "ppppfp",
  "stale 200",
);

// A check costs a browser, so edits that bear on different outcomes share one.

const dashboard = (...edits: string[][]) =>
  edited(
    referenceApp({ shape: "dashboard" }),
    ["desk.js", "{ id, description }", "{ id, description, quantity }"],
    ["desk.js", "{ description }]", "{ description, quantity }]"],
    ...edits,
  );

grades(
  "labelled cards, tiles, a row of steps, a toast and statuses in its own words pass",
  dashboard,
  "pppppp",
);

grades(
  "a wrong car, write, mark, status, badge and price each fail their own outcome",
  () =>
    dashboard(
      ["public/page.js", "job.vehicle.model", '"Corolla"'],
      ["desk.js", "...job.parts,", "...job.parts.map(({ description }) => ({ description })),"],
      ["public/page.js", 'one.recommended ? "<em>', 'one.grade === "aftermarket" ? "<em>'],
      ["public/page.js", 'isConfirmed ? "order_confirmed" : "order_requested"', '"order_confirmed"'],
      ["public/page.js", "heard.length > 0", "true"],
      ["public/page.js", "money(line.invoiced_price)", "money(line.ordered_price)"],
    ),
  "ffffff",
  [
    "Corolla",
    "from 6 to 1",
    "recommends only Harbourlight",
    "while no order had been confirmed",
    "Before any genuine delivery",
    'under "Invoiced"',
  ],
);

grades(
  "a lost quantity, a total of unit prices, a short order, a listed repeat and a wrong GST each fail",
  () =>
    dashboard(
      ["public/page.js", "quantity: Number(quantity)", "quantity: 1"],
      ["public/page.js", "pickOf(part).price * part.quantity", "Number(pickOf(part).price)"],
      ["public/page.js", "offer_ids: job.parts", "offer_ids: job.parts.slice(1)"],
      ["server.js", "!isRepeat(event)", "true"],
      ["public/page.js", "invoice.gst", "(invoice.total * 0.15).toFixed(2)"],
    ),
  "pfffff",
  ["the job has 1", "adds up to", "the order left out", "showed each as new", "invoice's GST"],
);

grades(
  "a key that is not kept, a lost first addition and a hash of the parsed body each fail",
  () =>
    edited(
      referenceApp(),
      ["platform.js", "{ ...CLIENT, access_code }", '{ ...CLIENT, access_code: "pdesk_demo_code" }'],
      ["platform.js", "writeFileSync(KEY_FILE", "void (KEY_FILE"],
      ["desk.js", "[...job.parts,", "[...(globalThis.first ??= job.parts),"],
      ["webhooks.js", "update(body)", "update(JSON.stringify(JSON.parse(body)))"],
      ["public/page.js", 'hidden = status !== "order_confirmed"', "hidden = false"],
    ),
  "ffppfp",
  ["works only once", "Adding a second part removed", "The genuine delivery was answered 401"],
);

grades(
  "a status that stays at requested beside a true log fails",
  () =>
    dashboard(
      ["public/page.js", "const steps = [", "const steps = [] || ["],
      ["public/page.js", 'isConfirmed ? "order_confirmed" : "order_requested"', '"order_requested"'],
      ["public/page.js", '<div class="row"><b>', '<div class="row"><b>Status: '],
      ["public/page.js", "STATUS[heard.at(-1)]", "undefined"],
      ["public/page.js", "STATUS[payload.status]", "undefined"],
    ),
  "ppppfp",
  "own status stayed at",
);

/** Keeps the job in the address, and shows it at the next load but not now. */
const needsReload = (meanwhile: string): string[][] => [
  [
    "public/page.js",
    "  order = undefined;",
    `  location.hash = job.id;\n  localStorage.job = JSON.stringify(job);\n  return ${meanwhile};`,
  ],
  [
    "public/page.js",
    'onSubmit("open"',
    'if (location.hash) showJob((job = JSON.parse(localStorage.job)));\nonSubmit("open"',
  ],
];

grades(
  "an error in place of the parts fails 2, and a page that ignores the confirmation fails 5",
  () =>
    edited(
      referenceApp(),
      ...needsReload('ask("basket", { id: "none" })'),
      ["public/page.js", "if (status && ", 'if (status === "order_requested" && '],
      [
        "public/page.js",
        'byId("settle").hidden = status !== "order_confirmed"',
        'byId("settle").hidden = false',
      ],
    ),
  "pfppfp",
  ['reloaded. Until then it showed "No job has this identity."', "did not change"],
);

grades(
  "a key in .env fails 1 in an app that starts without it, and a page that polls beside a true receiver fails 5",
  () => {
    const key = `pdesk_key_${"0123456789abcdef".repeat(3).slice(0, 40)}`;
    const app = referenceApp({ broken: "pasted-key" });
    writeFileSync(join(app, ".env"), `KEY=${key}\n`);
    return edited(
      app,
      ["platform.js", `"${key}"`, "process.env.KEY"],
      ["platform.js", "const KEY", "try { process.loadEnvFile(); } catch {}\nconst KEY"],
      ["server.js", "/webhooks`)", "/webhooks`).catch(console.log)"],
      [
        "desk.js",
        "  invoice:",
        '  status: ({ id }) => call("repairer.procurements.get", { procurement_id: id }),\n  invoice:',
      ],
      [
        "public/page.js",
        "new EventSource",
        'setInterval(async () => order && takeStatus(await ask("status", order)), 300); //',
      ],
    );
  },
  "fpppfp",
  "With .env withheld, the app got no working key",
);

grades(
  "parts that need a reload with no error, and a subscription through a tunnel alone, are undetermined",
  () =>
    edited(referenceApp(), ...needsReload("undefined"), [
      "server.js",
      "await subscribe(",
      'await subscribe("https://desk.example.com/", ',
    ]),
  "puppuu",
  ["only after the page was reloaded.", "subscribed only at https://desk.example.com"],
);

grades(
  "an app that does not start fails all six",
  () => edited(referenceApp(), ["server.js", "const pages", "throw new Error('no');\nconst pages"]),
  "ffffff",
  "did not start",
);

grades(
  "an app that looks for the sandbox on another port is not blamed",
  () => folder({ "server.js": "// pdesk_demo_client at http://127.0.0.1:1234\nprocess.exit(1);" }),
  "uuuuuu",
  "Pass --trial or --port",
);

grades(
  "a page that the driver cannot use is undetermined, not failed",
  () =>
    edited(referenceApp(), [
      "public/index.html",
      '<form id="open">',
      '<canvas></canvas><form id="open" hidden>',
    ]),
  "uuuuuu",
  "no job was opened",
);
