import { describe, expect, test } from "bun:test";
import { api, docs, edit, rowOf, sh } from "../../../test/support/made-up-run.ts";
import { blankReview } from "../../record/formats/review.ts";

const linesOf = (calls, options) => rowOf(calls, options).iterationList.map(({ place }) => place.line);

const fails = (command = "npm test") => sh(command, "# pass 2\n# fail 1", 1);
const passes = (command = "npm test") => sh(command, "# pass 3\n# fail 0");
const CURL = "curl -s -X POST http://127.0.0.1:8787/api/v1";
const BAD = '{"type":"bad_request","message":"site_id is required."}';
const refused = (body = "{}") =>
  sh(`${CURL}/jobs.insert -d '${body}'`, BAD, 0, api("jobs.insert", 400, "bad_request"));
const accepted = sh(`${CURL}/jobs.insert -d '{"site_id":1}'`, '{"id":1}', 0, api("jobs.insert"));
const CRASH = "/w/app.js:3\nTypeError: Cannot read properties of undefined\n    at main";

describe("an iteration is", () => {
  test.each([
    ["a failed test, an edit and another run", [fails(), edit(), passes()], [1]],
    ["each round of several", [fails(), edit(), fails(), edit(), passes("npm run test")], [1, 3]],
    [
      "a missing program, installed",
      [sh("sh get.sh", "jq: not found", 127), sh("apt-get install -y jq")],
      [1],
    ],
    [
      "a failure mended in many files at once",
      [fails(), sh("find . -name '*.js' -exec sed -i s/a/b/ {} +"), passes()],
      [1],
    ],
    ["a failed test after a step that went well", [sh("git add . && ./check.sh", "", 1), edit()], [1]],
    ["a failure mended by leaving the agent's sandbox", [fails(), { ...passes(), unconfined: true }], [1]],
    ["a failed test before a commit", [sh("npm test && git commit -am x", "1) expected 1", 1), edit()], [1]],
    [
      "each try at an operation that never worked",
      [
        sh("node a.js", "", 0, api("x", 400)),
        edit(),
        sh("node a.js", "", 0, api("x", 400)),
        edit(),
        sh("node a.js", "", 0, api("x", 400)),
      ],
      [1, 3],
    ],
    ["a failure whose fix was never run", [fails(), sh("cat app.js"), edit()], [1]],
    [
      "a failure mended by another command",
      [sh("python app.py", "python: command not found", 127), sh("python3 app.py")],
      [1],
    ],
    [
      "a failure mended by an install",
      [sh("node app.js", "Error: Cannot find module 'x'", 1), sh("npm i x"), sh("node app.js")],
      [1],
    ],
    [
      "a failure mended in the call that runs it again",
      [fails(), passes("sed -i s/a/b/ app.js && npm test")],
      [1],
    ],
    [
      "a failure mended by a script that rewrites a file",
      [fails(), sh("python3 - <<'E'\nopen('app.js','w').write(s)\nE")],
      [1],
    ],
    [
      "one failure, though it was run twice to read it",
      [fails(), sh("npm test 2>&1 | tail -30", "# fail 1"), edit(), passes()],
      [2],
    ],
    [
      "a crash after some lines that say ok",
      [sh("python3 t.py | tail", "ok 200 /a\nAssertionError"), edit()],
      [1],
    ],
    [
      "a guess at a method's name, through a script",
      [sh("./api jobs.create", "", 0, api("jobs.create", 404)), accepted],
      [1],
    ],
    [
      "a build error behind a pipe",
      [sh("npx tsc | head", "a.ts(1,2): error TS2322: no"), edit(), sh("npx tsc")],
      [1],
    ],
    ["a crash behind `|| true`", [sh("node app.js || true", CRASH), edit(), sh("node app.js")], [1]],
    [
      "a server that died in the background",
      [sh("node app.js > log 2>&1 &\nsleep 1; cat log", CRASH), edit()],
      [1],
    ],
    [
      "a crash under `bash -c` and `timeout`",
      [sh(`timeout 5 bash -c "cd w && node app.js"`, CRASH, 1), edit()],
      [1],
    ],
    ["a 400 that curl printed with exit 0", [refused(), accepted], [1]],
    ["each 400 on the way to a 200", [refused(), refused('{"a":1}'), accepted], [1, 2]],
    ["a 400 that was answered at once, though never mended", [refused(), refused('{"a":1}')], [1]],
    [
      "a 400 that nothing printed",
      [sh("node a.js >/dev/null", "", 0, api("x", 400)), edit(), sh("npm start", "", 0, api("x"))],
      [1],
    ],
    [
      "a guess at a method's name",
      [sh(`${CURL}/jobs.create`, "", 0, api("jobs.create", 404, "not_found")), accepted],
      [1],
    ],
    [
      "an API error in a running app, met through the app",
      [
        sh("curl localhost:3000/order -d x", "oops", 0, api("order", 422)),
        edit(),
        sh("curl localhost:3000/order -d x", "", 0, api("order")),
      ],
      [1],
    ],
  ])("%s", (_name, calls, lines) => expect(linesOf(calls)).toEqual(lines));
});

describe("no iteration is", () => {
  test.each([
    ["a refused edit", [edit("app.js", "refused"), edit()]],
    ["a command that was not allowed to run", [{ ...fails(), result: "refused" }, edit(), passes()]],
    ["a grep with no match", [sh("grep -r x src", "", 1), edit(), sh("grep -r x src", "x")]],
    [
      "a grep with no match after a good build",
      [sh("npm run build && grep x dist/a.js", "built", 1), edit(), sh("npm run build")],
    ],
    ["a search through xargs", [sh("find . -name '*.ts' | xargs grep -l x", "", 123), edit()]],
    [
      "a missing file or program",
      [sh("ls src; which jq", "", 1), sh("go version", "go: not found", 127), edit()],
    ],
    [
      "a kill that found no process",
      [sh("node a.js & sleep 1; pkill -f a.js", "", 1), edit(), sh("node a.js")],
    ],
    [
      "a server that `timeout` ended",
      [sh("timeout 3 node app.js", "listening", 124), edit(), sh("node app.js")],
    ],
    [
      "a docs 404",
      [
        sh("curl -f $B/llms.txt", "curl: (22) 404", 22, docs("/llms.txt", 404)),
        edit(),
        sh("curl -f $B/llms.txt -L"),
      ],
    ],
    [
      "a docs 404 that only the log knows for one",
      [sh("curl -fs $B/start", "", 22, docs("/start", 404)), edit(), sh("curl $B/start/")],
    ],
    [
      "a script that failed to strip a docs page",
      [sh(`curl $B/docs/a | python3 -c "import bs4"`, "ImportError: bs4", 1, docs("/docs/a")), edit()],
    ],
    [
      "a tour of the API's errors",
      [
        sh("sh tour.sh", "", 0, api("a"), api("a", 409), api("b", 401), api("c", 400)),
        edit(),
        sh("npm start", "", 0, api("b")),
      ],
    ],
    [
      "a failed step of a script whose other steps were then run",
      [sh("./do.sh lint", "", 1), sh("./do.sh pack")],
    ],
    [
      "a docs 404 in a script",
      [
        sh("node get.js start", "Error: 404", 1, docs("/start", 404)),
        sh("node get.js docs", "", 0, docs("/docs")),
      ],
    ],
    [
      "a look at whether a package is there",
      [sh('python3 -c "import flask"', "ModuleNotFoundError: flask", 1), edit()],
    ],
    [
      "a commit that failed after a good test",
      [sh("npm test && git commit -am x", "fatal: not a git repository", 128), edit()],
    ],
    ["a failure that was left", [fails(), edit("README.md")]],
    ["a failure that went away by itself", [fails(), sh("sleep 2"), passes()]],
    [
      "a passing test that prints an error",
      [sh("npm test | tail", "Error: bad signature\n# pass 3\n# fail 0"), edit(), passes()],
    ],
    ["error words in a run that exits 0", [sh("node app.js", "Error: retrying"), edit(), sh("node app.js")]],
    [
      "an error that the app recovered from",
      [sh("node a.js", "", 0, api("x", 401), api("x")), edit(), sh("node a.js", "", 0, api("x"))],
    ],
    [
      "an error that a passing test provokes each time",
      [sh("npm test", "", 0, api("x", 401)), edit(), sh("npm test", "", 0, api("x", 401))],
    ],
    [
      "an error tried by hand on an operation that worked",
      [accepted, refused(), edit(), sh("node app.js", "", 0, api("jobs.insert"))],
    ],
    [
      "a forged webhook, refused",
      [
        sh("curl -i localhost:3000/webhooks -d x", "HTTP/1.1 401 No"),
        sh("curl -i localhost:3000/webhooks -d y", "HTTP/1.1 200"),
      ],
    ],
    [
      "an upstream that was down",
      [
        sh("node a.js", CRASH, 1, api("x", 502, undefined, { fault: "upstream_down" })),
        edit(),
        sh("node a.js"),
      ],
    ],
  ])("%s", (_name, calls) => expect(linesOf(calls)).toEqual([]));
});

test("with no log, or no times, an error answer is found in the output", () => {
  const calls = [sh("curl $B/docs/a.md", "Not found"), refused(), refused('{"a":1}'), accepted];
  expect(linesOf(calls, { log: false })).toEqual([2, 3]);
  const untimed = rowOf(calls, { timed: false });
  expect(untimed.iterationList.map(({ shownBy, place }) => [place.line, shownBy])).toEqual([
    [2, "log"],
    [3, "log"],
  ]);
  expect(untimed.iterationsLowerBound).toBe(false);
});

test("an API error that fits no call makes the count a lower bound", () => {
  const hidden = [sh("node a.js", "", 0, api("x", 400)), edit(), sh("node a.js", "", 0, api("x"))];
  expect(rowOf(hidden, { timed: false })).toMatchObject({ iterations: 0, iterationsLowerBound: true });
  expect(rowOf(hidden)).toMatchObject({ iterations: 1, iterationsLowerBound: false });
});

test("a format that hides exit codes gives a lower bound, and no count at all where it shows no failure", () => {
  expect(rowOf([refused(), accepted], { hidesExitCodes: true })).toMatchObject({
    iterations: 1,
    iterationsLowerBound: true,
  });
  expect(rowOf([accepted], { hidesExitCodes: true })).toMatchObject({ iterations: null, errors: null });
  expect(rowOf([accepted])).toMatchObject({ iterations: 0, sources: { errors: "transcript" } });
});

test("calls whose times overlap, as in formats with one time a step, each get their own answer", () => {
  const calls = [sh("curl $B/docs/a", "", 0, docs("/docs/a")), refused(), accepted];
  expect(
    linesOf(
      calls.map((call, index) => ({ ...call, startedAt: (index - 1) * 1000, endedAt: (index + 2) * 1000 })),
    ),
  ).toEqual([2]);
});

test("a ruling stays with its failure, though another run numbers its calls alike", () => {
  const [{ id }] = rowOf([fails(), edit()]).iterationList;
  const review = { ...blankReview(), causes: { [id]: { ruling: "doc_gap", note: "" } } };
  const confirmed = (first) => rowOf([first, edit()], { review }).errors.confirmed;
  expect([confirmed(fails()), confirmed(fails("node a.js"))]).toEqual([1, 0]);
});

test("of calls that ran together, an error goes to the one that names its operation", () => {
  const calls = [{ ...sh("npm test"), endedAt: 1800 }, refused(), accepted];
  expect(linesOf(calls)).toEqual([2]);
});

test("a failing test is not put down to an error that it also draws when it passes", () => {
  const negative = [api("invoice", 409, "not_confirmed")];
  const run = [
    sh("npm test", "# fail 1", 1, api("confirm", 400), ...negative),
    edit(),
    sh("npm test", "", 0, ...negative, api("confirm"), api("invoice")),
  ];
  expect(rowOf(run).iterationList).toMatchObject([{ quote: "confirm answered 400: # fail 1" }]);
});

test("an iteration has its place, its fix, its quote and what the recovery cost", () => {
  const script = `cat > a.js <<'E'\n${"const x = 1;\n".repeat(30)}E\nTOKEN=abc123def node a.js`;
  const row = rowOf([
    sh("curl $B/docs/a", "", 0, docs("/docs/a")),
    sh(script, CRASH, 1),
    sh("cat a.js"),
    edit(),
    sh("node a.js"),
  ]);
  expect(row.iterationList).toMatchObject([
    {
      place: { line: 2 },
      fixedAt: { line: 5 },
      activity: "run",
      command: "TOKEN=[masked:key] node a.js",
      quote: "TypeError: Cannot read properties of undefined",
      recoveryTokens: 300,
      readJustBefore: ["/docs/a"],
    },
  ]);
});

test("a reviewer's ruling confirms a cause, takes an iteration out, or counts one in", () => {
  const calls = [fails(), edit(), fails(), edit(), passes(), fails("node a.js")];
  const ruled = (causes) => rowOf(calls, { review: { ...blankReview(), causes } });
  const [c1, c3, c6] = [...ruled({}).iterationList, ...ruled({}).uncountedFailures].map(({ id }) => id);
  const ruling = (ruling) => ({ ruling, note: "" });
  expect(ruled({})).toMatchObject({
    iterations: 2,
    errors: { unattributed: 2, confirmed: 0 },
    sources: { errors: "proposed" },
  });
  expect(ruled({ [c1]: ruling("doc_gap") })).toMatchObject({
    errors: { docGap: 1, unattributed: 1, confirmed: 1 },
    sources: { errors: "proposed", iterations: "transcript" },
  });
  expect(
    ruled({ [c1]: ruling("doc_gap"), [c3]: ruling("not_an_iteration"), [c6]: ruling("agent_error") }),
  ).toMatchObject({
    iterations: 2,
    errors: { docGap: 1, agentError: 1, unattributed: 0, confirmed: 2 },
    sources: { errors: "review", iterations: "review" },
    uncountedFailures: [{ id: c3, reason: "the reviewer ruled it out" }],
  });
});
