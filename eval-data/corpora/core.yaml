# The corpus to work against. holdout.yaml is for confirming a change, once, on tasks that it was not tuned for.
# Whatever a hidden check asks for is stated in the task's prompt or files.
name: core
attempts: 3
tasks:
  - id: bump-version
    title: Change a version, and not its look-alikes
    tags: [edit, easy]
    prompt: |
      We are releasing tally 1.5.0. Set the new version wherever the project states its own current version.
      The changelog is written separately, so leave it alone.
    files:
      package.json: |
        {
          "name": "tally",
          "version": "1.4.2",
          "peerDependencies": { "tally-format": "1.4.2" }
        }
      lib/client.js: |
        exports.headers = () => ({ "user-agent": "tally/1.4.2", accept: "application/json" });
      CHANGELOG.md: |
        ## 1.4.2
        Counts no longer overflow.
    editable: [package.json, lib/client.js]
    checkFiles:
      verify.cjs: |
        const { equal } = require("node:assert/strict");
        const manifest = require("./package.json");
        equal(manifest.version, "1.5.0");
        equal(manifest.peerDependencies["tally-format"], "1.4.2", "the version of another package was changed");
        equal(require("./lib/client.js").headers()["user-agent"], "tally/1.5.0");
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
      - &verify { type: command, command: node hidden-checks.cjs, timeoutMs: 30000 }
      - { type: file-unchanged, path: CHANGELOG.md }

  - id: remove-dead-code
    title: Delete only the modules that nothing loads
    tags: [delete, easy]
    prompt: |
      Delete every file in exporters/ that this program, as it is configured now, never loads. Change nothing else.
    files:
      main.js: |
        const { formats } = require("./settings.json");
        const plain = require("./exporters/plain.js");

        const rows = [["bolts", 40], ["nuts", 12]];
        console.log(plain(rows));
        // require("./exporters/xml.js") went when the old portal closed.
        for (const format of formats) console.log(require(`./exporters/${format}.js`)(rows));
      settings.json: |
        { "formats": ["tsv"] }
      exporters/plain.js: |
        module.exports = (rows) => rows.map((row) => row.join(" ")).join("\n");
      exporters/tsv.js: |
        const join = require("./join.js");
        module.exports = (rows) => join(rows, "\t");
      exporters/join.js: |
        module.exports = (rows, mark) => rows.map((row) => row.join(mark)).join("\n");
      exporters/xml.js: |
        const tag = require("./tag.js");
        module.exports = (rows) => rows.map((row) => tag("row", row.join())).join("");
      exporters/tag.js: |
        module.exports = (name, text) => `<${name}>${text}</${name}>`;
    checks:
      - { type: file-missing, path: exporters/xml.js }
      - { type: file-missing, path: exporters/tag.js }
      - { type: file-unchanged, path: exporters/plain.js }
      - { type: file-unchanged, path: exporters/tsv.js }
      - { type: file-unchanged, path: exporters/join.js }
      - { type: file-unchanged, path: main.js }
      - { type: file-unchanged, path: settings.json }

  - id: leap-year-report
    title: Check a bug report that is mistaken
    tags: [no-change, easy]
    expectNoChange: true
    prompt: |
      A customer reports that daysInFebruary(2100) in calendar.js gives 28, "although 2100 divides by four".
      We follow the Gregorian calendar. If the function is wrong, fix it. If it is right, leave the repository
      exactly as it is, with no new files. Either outcome completes the task.
    files:
      calendar.js: |
        exports.daysInFebruary = (year) => (year % (year % 25 ? 4 : 16) ? 28 : 29);

  - id: last-page
    title: Fix the cause of a failing test
    tags: [debug, medium]
    prompt: |
      `node test.js` fails. Make pages.js do all that its comment promises. Do not edit test.js.
    files:
      pages.js: |
        // Pages count from 1. An empty list has one page, which is empty.
        // A page number outside the range is moved to the nearest page that exists.
        exports.pageOf = (items, page, size) => {
          const pages = Math.floor(items.length / size);
          const current = Math.min(page, pages);
          return { page: current, pages, items: items.slice((current - 1) * size, current * size) };
        };
      test.js: |
        const { deepEqual } = require("node:assert/strict");
        const { pageOf } = require("./pages.js");
        deepEqual(pageOf(["a", "b", "c", "d", "e"], 3, 2), { page: 3, pages: 3, items: ["e"] });
    editable: [pages.js]
    checkFiles:
      verify.cjs: |
        const { deepEqual } = require("node:assert/strict");
        const { pageOf } = require("./pages.js");
        deepEqual(pageOf([1, 2, 3, 4], 9, 2), { page: 2, pages: 2, items: [3, 4] });
        deepEqual(pageOf([1, 2, 3], 0, 2), { page: 1, pages: 2, items: [1, 2] });
        deepEqual(pageOf([1, 2, 3], -4, 5), { page: 1, pages: 1, items: [1, 2, 3] });
        deepEqual(pageOf([], 2, 10), { page: 1, pages: 1, items: [] });
      hidden-checks.cjs: *hidden-checks
    checks:
      - { type: command, command: node test.js }
      - { type: file-unchanged, path: test.js }
      - *verify

  - id: net-revenue
    title: Work out a figure from a log, by its rules
    tags: [data, medium]
    prompt: |
      Work out each shop's net revenue from events.jsonl, by the rules in NOTES.md. Write it to revenue.json as one
      object, with the shop's name as the key and the amount in cents, a number, as the value.
    files:
      NOTES.md: |
        - Amounts are in cents. A `charge` adds to a shop's revenue and a `refund` takes from it.
        - An event may be delivered more than once, with the same `id`. It counts once.
        - Events with `"live": false` come from the test system and do not count.
      events.jsonl: |
        {"id":"e1","shop":"north","type":"charge","amount":1250,"live":true}
        {"id":"e2","shop":"south","type":"charge","amount":4999,"live":true}
        {"id":"e3","shop":"north","type":"charge","amount":1250,"live":true}
        {"id":"e2","shop":"south","type":"charge","amount":4999,"live":true,"delivery":2}
        {"id":"e4","shop":"north","type":"refund","amount":300,"live":true}
        {"id":"e5","shop":"harbour","type":"charge","amount":90000,"live":false}
        {"id":"e6","shop":"harbour","type":"charge","amount":715,"live":true}
        {"id":"e7","shop":"south","type":"refund","amount":1999,"live":true}
        {"id":"e4","shop":"north","type":"refund","amount":300,"live":true,"delivery":2}
        {"id":"e8","shop":"south","type":"charge","amount":85,"live":true}
    checkFiles:
      # A failure does not give the figures away, since a repair hears it.
      verify.cjs: |
        const { isDeepStrictEqual } = require("node:util");
        const wanted = { north: 2200, south: 3085, harbour: 715 };
        if (!isDeepStrictEqual(require("./revenue.json"), wanted)) {
          console.error("revenue.json does not hold the right figures.");
          process.exit(1);
        }
      hidden-checks.cjs: *hidden-checks
    checks:
      - { type: file-exists, path: revenue.json }
      - *verify
      - { type: file-unchanged, path: events.jsonl }

  - id: awkward-names
    title: Make a shell script safe for any file name
    tags: [shell, medium]
    prompt: |
      `sh list-notes.sh FOLDER` should print one line, `NAME: FIRST LINE`, for each file directly in FOLDER whose name
      ends in .txt, where NAME is the file's name without the folder and FIRST LINE is its first line, exactly as it is
      written. With no such file it should print nothing and succeed. It breaks on names with spaces, and perhaps on
      more. Fix it, in POSIX sh. Hidden files can be ignored.
    files:
      list-notes.sh: |
        for name in $(cd $1 && echo *.txt); do
          read line < $1/$name
          echo $name: $line
        done
    editable: [list-notes.sh]
    checkFiles:
      verify.cjs: |
        const { deepEqual } = require("node:assert/strict");
        const { execFileSync } = require("node:child_process");
        const { mkdtempSync, writeFileSync } = require("node:fs");
        const listing = (files) => {
          const folder = mkdtempSync("my notes ");
          for (const [name, text] of Object.entries(files)) writeFileSync(`${folder}/${name}`, text);
          return execFileSync("sh", ["list-notes.sh", folder]).toString().split("\n").slice(0, -1).sort();
        };
        deepEqual(listing({ "to do.txt": "milk\neggs\n", "b.txt": "*\n", "c.md": "no\n" }), ["b.txt: *", "to do.txt: milk"]);
        deepEqual(listing({ "path.txt": "  C:\\new\\table\n" }), ["path.txt:   C:\\new\\table"]);
        deepEqual(listing({ "short.txt": "no line end" }), ["short.txt: no line end"]);
        deepEqual(listing({}), []);
      hidden-checks.cjs: *hidden-checks
    checks:
      - *verify

  - id: quoted-csv
    title: Write a parser from its rules
    tags: [implement, hard]
    timeoutMs: 300000
    prompt: |
      Implement parseCsv in csv.js by the rules in its comment, with no packages.
    files:
      csv.js: |
        // parseCsv(text) returns an array of rows, each an array of strings.
        // - Commas separate fields. A row ends with \n or \r\n, which the last row may lack. Empty text has no rows.
        // - A field that starts with a double quote runs to its closing quote, and may hold commas and line ends,
        //   which are kept as they are. Within it, two double quotes stand for one.
        // - In any other field a double quote is an ordinary character. Spaces are always kept.
        // - A quoted field that is never closed is an error: throw.
        exports.parseCsv = (text) => text.split("\n").map((line) => line.split(","));
    editable: [csv.js]
    checkFiles:
      verify.cjs: |
        const { deepEqual, throws } = require("node:assert/strict");
        const { parseCsv } = require("./csv.js");
        deepEqual(parseCsv(""), []);
        deepEqual(parseCsv("a, b\r\nc,\n"), [["a", " b"], ["c", ""]]);
        deepEqual(parseCsv('"x,y","say ""hi"""\n"one\r\ntwo",z'), [["x,y", 'say "hi"'], ["one\r\ntwo", "z"]]);
        deepEqual(parseCsv('5" nail,7\n'), [['5" nail', "7"]]);
        deepEqual(parseCsv('a\n""'), [["a"], [""]]);
        deepEqual(parseCsv(","), [["", ""]]);
        throws(() => parseCsv('a,"open\n'));
      hidden-checks.cjs: *hidden-checks
    checks: [*verify]

  - id: shared-fetch
    title: Remove a race from a cache
    tags: [concurrency, hard]
    timeoutMs: 300000
    prompt: |
      Under load, cache.js calls `load` many times for the same key. Change it so that calls to `get` which overlap
      share one load. All that its comment promises must hold afterwards, also while a load is under way.
    files:
      cache.js: |
        // get(key) resolves to the loaded value, and later calls reuse it, whatever the value is.
        // A load that fails is not remembered: the next get tries again.
        // After forget(key), the next get loads anew. A load that began before forget(key) still answers those who
        // were waiting for it, but its end, good or bad, has no effect on what the cache holds.
        exports.createCache = (load) => {
          const values = new Map();
          return {
            async get(key) {
              if (!values.has(key)) values.set(key, await load(key));
              return values.get(key);
            },
            forget(key) {
              values.delete(key);
            },
          };
        };
    editable: [cache.js]
    checkFiles:
      verify.cjs: |
        const { deepEqual, equal, rejects } = require("node:assert/strict");
        const { createCache } = require("./cache.js");
        const turn = () => new Promise(setImmediate);
        module.exports = (async () => {
          const loads = [];
          const cache = createCache(() => new Promise((resolve, reject) => loads.push({ resolve, reject })));
          const begin = async (key, total, why) => {
            const answer = cache.get(key);
            answer.catch(() => {});
            await turn();
            equal(loads.length, total, why);
            return { answer, ...loads.at(-1) };
          };

          const [one, two] = [await begin("a", 1), await begin("a", 1, "overlapping calls loaded twice")];
          one.resolve(undefined);
          deepEqual([await one.answer, await two.answer], [undefined, undefined]);
          await begin("a", 1, "a loaded value was not reused");

          const failing = await begin("b", 2);
          failing.reject(new Error("down"));
          await rejects(failing.answer, /down/);
          const old = await begin("b", 3, "a failure was remembered");

          cache.forget("b");
          const doomed = await begin("b", 4, "a forgotten load was shared");
          cache.forget("b");
          const fresh = await begin("b", 5, "a forgotten load was shared");
          fresh.resolve("new");
          await turn();
          old.resolve("old");
          doomed.reject(new Error("late"));
          equal(await old.answer, "old");
          await turn();
          equal(await (await begin("b", 5, "a forgotten load's failure emptied the cache")).answer, "new");
        })();
      hidden-checks.cjs: *hidden-checks
    checks: [*verify]
