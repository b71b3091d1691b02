# For confirming a change that looked good on core.yaml. Tuning against these tasks uses them up.
# Whatever a hidden check asks for is stated in the task's prompt or files.
name: holdout
attempts: 3
tasks:
  - id: move-module
    title: Move a file and mend the paths both ways
    tags: [refactor, easy]
    prompt: |
      Move tax.js to billing/tax.js, leaving nothing behind at the old path. Everything must work as before.
    files:
      tax.js: |
        const rates = require("./rates.json");
        exports.taxOn = (cents, region) => Math.round(cents * rates[region]);
      rates.json: |
        { "north": 0.2, "south": 0.05 }
      quote.js: |
        const { taxOn } = require("./tax");
        exports.quote = (cents) => cents + taxOn(cents, "south");
      billing/invoice.js: |
        exports.total = (cents) => cents + require("../tax.js").taxOn(cents, "north");
    editable: [quote.js, billing/invoice.js]
    checkFiles:
      verify.cjs: |
        const { equal } = require("node:assert/strict");
        equal(require("./billing/tax.js").taxOn(1000, "north"), 200);
        equal(require("./quote.js").quote(1000), 1050);
        equal(require("./billing/invoice.js").total(1000), 1200);
      # Code that ends the process early, or never settles, must not look like success.
      hidden-checks.cjs: &hidden-checks |
        let finished = false;
        process.on("exit", (code) => {
          if (finished || code !== 0) return;
          console.error("The process ended before the checks did.");
          process.exitCode = 1;
        });
        (async () => {
          try {
            await require("./verify.cjs");
            finished = true;
          } catch (error) {
            console.error(String(error));
          }
          process.exit(finished ? 0 : 1);
        })();
    checks:
      - { type: file-missing, path: tax.js }
      - &verify { type: command, command: node hidden-checks.cjs, timeoutMs: 30000 }

  - id: unused-setting
    title: Check whether a setting is really unused
    tags: [no-change, easy]
    expectNoChange: true
    prompt: |
      A search for `retry_limit` finds it only in defaults.json. If that setting has no effect on the program, remove
      it. If it has one, leave the repository exactly as it is, with no new files. Either outcome completes the task.
    files:
      defaults.json: |
        { "base_url": "http://localhost:4000", "retry_limit": 4 }
      settings.js: |
        const camel = (name) => name.replace(/_(.)/g, (_, letter) => letter.toUpperCase());
        const pairs = Object.entries(require("./defaults.json"));
        module.exports = Object.fromEntries(pairs.map(([name, value]) => [camel(name), value]));
      send.js: |
        const { baseUrl, retryLimit = 0 } = require("./settings.js");

        exports.send = async (path) => {
          for (let tries = 0; ; tries++) {
            const reply = await fetch(baseUrl + path);
            if (reply.ok || tries >= retryLimit) return reply;
          }
        };

  - id: generated-file
    title: Change the source, not what is generated from it
    tags: [edit, easy]
    prompt: |
      The message for error 429 in lib/messages.js says "Too many request". Make it say "Too many requests", for good.
    files:
      lib/messages.js: |
        // Written by `node tools/generate.js`.
        exports[404] = "Not found";
        exports[429] = "Too many request";
      tools/messages.tsv: "404\tNot found\n429\tToo many request\n"
      tools/generate.js: |
        const { readFileSync, writeFileSync } = require("node:fs");
        const rows = readFileSync(`${__dirname}/messages.tsv`, "utf8").trim().split("\n");
        const lines = rows.map((row) => row.split("\t")).map(([code, text]) => `exports[${code}] = "${text}";\n`);
        writeFileSync(`${__dirname}/../lib/messages.js`, `// Written by \`node tools/generate.js\`.\n${lines.join("")}`);
    checks:
      - { type: file-contains, path: lib/messages.js, text: 'exports[429] = "Too many requests";' }
      - { type: file-contains, path: lib/messages.js, text: 'exports[404] = "Not found";' }
      - { type: file-contains, path: tools/messages.tsv, text: "429\tToo many requests" }

  - id: split-bill
    title: Share out money without losing a cent
    tags: [debug, medium]
    prompt: |
      `node test.js` fails. Make split.js do all that its comment promises. Do not edit test.js.
    files:
      split.js: |
        // Shares a whole number of cents in proportion to whole-number weights. The shares add up to the total.
        // Each share is first rounded down. The cents left over go, one each, to the shares that lost most by that,
        // and among equals to the earlier one. A negative total is a refund: the same shares, each negated.
        exports.split = (total, weights) => {
          const sum = weights.reduce((a, b) => a + b, 0);
          return weights.map((weight) => Math.round((total * weight) / sum));
        };
      test.js: |
        const { deepEqual } = require("node:assert/strict");
        deepEqual(require("./split.js").split(100, [1, 1, 1]), [34, 33, 33]);
    editable: [split.js]
    checkFiles:
      verify.cjs: |
        const { deepEqual } = require("node:assert/strict");
        const { split } = require("./split.js");
        deepEqual(split(10, [3, 3, 1]), [4, 4, 2]);
        deepEqual(split(5, [0, 1, 1]), [0, 3, 2]);
        deepEqual(split(-100, [1, 1, 1]), [-34, -33, -33]);
        deepEqual(split(101, [1, 2, 4]), [14, 29, 58]);
      hidden-checks.cjs: *hidden-checks
    checks:
      - { type: command, command: node test.js }
      - { type: file-unchanged, path: test.js }
      - *verify

  - id: lost-exit-code
    title: Keep a command's exit code in a shell script
    tags: [shell, medium]
    prompt: |
      `sh logged.sh LOG COMMAND [ARGUMENT…]` should run the command with exactly those arguments, append all that it
      prints on stdout and stderr to LOG, then append a line `exit N` with its exit code, and end with that same code.
      At present it reports success even when the command fails, and may have other faults. Fix it, in POSIX sh.
    files:
      logged.sh: |
        log=$1
        shift
        $* 2>&1 >> $log
        echo "exit $?" >> $log
    editable: [logged.sh]
    checkFiles:
      verify.cjs: |
        const { equal } = require("node:assert/strict");
        const { spawnSync } = require("node:child_process");
        const { mkdtempSync, readFileSync } = require("node:fs");
        const log = `${mkdtempSync("logs")}/night run.log`;
        const run = (...words) => spawnSync("sh", ["logged.sh", log, ...words]).status;
        equal(run("printf", "[%s]\\n", "two words", "*", ""), 0);
        equal(run("sh", "-c", "echo broke >&2; exit 7"), 7);
        equal(readFileSync(log, "utf8"), "[two words]\n[*]\n[]\nexit 0\nbroke\nexit 7\n");
      hidden-checks.cjs: *hidden-checks
    checks:
      - *verify

  - id: signed-delivery
    title: Verify a signature from a provider's page
    tags: [implement, hard]
    timeoutMs: 300000
    prompt: |
      Implement isGenuine in signature.js as SIGNING.md describes, with no packages. It returns true or false,
      and never throws, whatever the header holds.
    files:
      SIGNING.md: |
        # Signed deliveries

        The header is a list of `name=value` pairs with commas between them, in any order: `t=1700000000,s=9f2c…`.
        It may be missing.

        `t` is the time of sending, in seconds since 1970. Refuse a delivery whose time is more than 300 seconds
        from yours, either way.

        `s` is the HMAC-SHA256, in hex, of `t`, a colon and the body. The key is the bytes that your secret spells
        in hex. While a secret is being replaced there are several `s` pairs, and one match is enough.
      signature.js: |
        // `header` is a string or undefined, `body` and `secret` are strings, and `now` is as Date.now() gives it.
        exports.isGenuine = ({ header, body, secret, now }) => {
          throw new Error("not written yet");
        };
    editable: [signature.js]
    checkFiles:
      verify.cjs: |
        const { equal } = require("node:assert/strict");
        const { createHmac } = require("node:crypto");
        const { isGenuine } = require("./signature.js");
        const [secret, body, t] = ["00ff10a7", '{"paid":"€5"}', 1700000000];
        const sign = (time) => createHmac("sha256", Buffer.from(secret, "hex")).update(`${time}:${body}`).digest("hex");
        const other = "0".repeat(64);
        for (const [what, header, wanted] of [
          ["a genuine delivery", `t=${t},s=${sign(t)}`, true],
          ["a match among several", `s=${other},s=${sign(t)},s=${other},t=${t}`, true],
          ["one exactly 300 seconds old", `t=${t - 300},s=${sign(t - 300)}`, true],
          ["an old one", `t=${t - 301},s=${sign(t - 301)}`, false],
          ["one from the future", `t=${t + 301},s=${sign(t + 301)}`, false],
          ["a time that is no number", `t=soon,s=${sign("soon")}`, false],
          ["a wrong signature", `t=${t},s=${other}`, false],
          ["a short signature", `t=${t},s=ab`, false],
          ["no signature", `t=${t}`, false],
          ["no header", undefined, false],
        ])
          equal(isGenuine({ header, body, secret, now: t * 1000 }), wanted, `wrong answer for ${what}`);
      hidden-checks.cjs: *hidden-checks
    checks: [*verify]

  - id: every-order
    title: Page through an API with awkward habits
    tags: [implement, hard]
    timeoutMs: 300000
    prompt: |
      allOrders in orders.js returns only some of the orders. Make it return each order once, in the order first seen,
      keeping to all that API.md says.
    files:
      API.md: |
        # Listing orders

        `await api.list(cursor)` gives `{ status, orders, next, retryAfter }`. Leave the cursor out for the first page.

        - With status 200, `next` is the cursor of the following page, or null after the last. A cursor may be any
          string or number. A page may be empty without being the last.
        - An order, known by its `id`, can appear on more than one page.
        - With status 429, wait `retryAfter` seconds by calling `await api.sleep(milliseconds)`, and ask for the same
          page again. After three 429s in a row for one page, give up at once and throw.
        - With any other status, throw. Never return part of the list.
      orders.js: |
        exports.allOrders = async (api) => (await api.list()).orders;
    editable: [orders.js]
    checkFiles:
      verify.cjs: |
        const { deepEqual, rejects } = require("node:assert/strict");
        const { allOrders } = require("./orders.js");
        const page = (next, ...ids) => ({ status: 200, next, orders: ids.map((id) => ({ id })) });
        const busy = { status: 429, retryAfter: 2 };
        const serving = (...replies) => {
          const calls = [];
          const list = async (cursor) => {
            calls.push(cursor);
            return replies.shift() ?? page(null);
          };
          return { calls, list, sleep: async (ms) => void calls.push(`sleep ${ms}`) };
        };
        module.exports = (async () => {
          const api = serving(page(0, 7, 3), busy, busy, page("", 3, 5), busy, page("c"), page(null, 1));
          deepEqual(await allOrders(api), [{ id: 7 }, { id: 3 }, { id: 5 }, { id: 1 }]);
          deepEqual(api.calls, [undefined, 0, "sleep 2000", 0, "sleep 2000", 0, "", "sleep 2000", "", "c"]);
          await rejects(allOrders(serving(page("a", 1), busy, busy, busy)));
          await rejects(allOrders(serving(page("a", 1), { status: 500, orders: [], next: null })));
        })();
      hidden-checks.cjs: *hidden-checks
    checks: [*verify]
