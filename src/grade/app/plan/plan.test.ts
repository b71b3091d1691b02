import { expect, test } from "bun:test";
import { chmodSync, copyFileSync } from "node:fs";
import { join } from "node:path";
import { folder } from "../../../../test/support/pdesk.ts";
import { shownCommand } from "../app-process.ts";
import { noStartCommand, planApp } from "./plan.ts";

const pkg = (scripts, more = {}) => JSON.stringify({ scripts, dependencies: { a: "1" }, ...more });
const lines = ({ install, build, start }) =>
  [...install, ...build, ...(start ? [start] : [])].map(shownCommand);
const NPM = "npm install --include=dev --no-audit --no-fund";
const pip = (words, path = ".venv") =>
  `python3 -m venv --system-site-packages ${path} && { ${path}/bin/python -m pip install --no-input --quiet ${words}; }`;

test.each([
  [
    "npm",
    { "package.json": pkg({ build: "tsc", start: "x", dev: "y" }) },
    [NPM, "npm run build", "npm run start"],
  ],
  [
    "pnpm",
    { "package.json": pkg({ dev: "vite" }), "pnpm-lock.yaml": "" },
    ["pnpm install --no-frozen-lockfile", "pnpm run dev"],
  ],
  [
    "yarn",
    { "package.json": pkg({ start: "x" }, { packageManager: "yarn@4.1.0" }) },
    ["yarn install", "yarn run start"],
  ],
  [
    "bun",
    { "package.json": pkg({}), "bun.lock": "", "src/index.ts": "" },
    ["bun install", "bun src/index.ts"],
  ],
  [
    "tsx",
    { "package.json": pkg({}, { devDependencies: { tsx: "4" } }), "server.ts": "" },
    [NPM, "tsx server.ts"],
  ],
  [
    "a main that is built",
    { "package.json": pkg({ build: "tsc" }, { main: "out/a.js" }) },
    [NPM, "npm run build", "node out/a.js"],
  ],
  ["a byte order mark", { "package.json": `\uFEFF${pkg({ start: "x" })}` }, [NPM, "npm run start"]],
  ["a broken package.json", { "package.json": "{", "server.js": "" }, [NPM, "node server.js"]],
  ["a script for the browser", { "app.js": "document.title = 1", "server.py": "" }, ["python3 server.py"]],
  [
    "Python that installs",
    { "requirements.txt": "flask\n", "app.py": "app = Flask(__name__)" },
    [pip("-r requirements.txt"), "python3 -m flask --app app:app run --port $PORT"],
  ],
  [
    "a pyproject",
    { "pyproject.toml": '[project]\ndependencies = ["fastapi>=0.1"]', "app/main.py": "api = FastAPI()" },
    [pip("'fastapi>=0.1'"), "python3 -m uvicorn app.main:api --port $PORT"],
  ],
  [
    "the file that runs itself",
    { "app.py": "", "main.py": 'if __name__ == "__main__":' },
    ["python3 main.py"],
  ],
  [
    "Django",
    { "manage.py": "" },
    ["python3 manage.py migrate --noinput; python3 manage.py runserver --noreload 127.0.0.1:$PORT"],
  ],
  [
    "Go under cmd/",
    { "go.mod": "", "cmd/desk/a.go": "func main() {}" },
    ["go build -buildvcs=false -o .pdesk/app ./cmd/desk", ".pdesk/app"],
  ],
  [
    "Maven",
    { "pom.xml": "", "src/main/java/a/Desk.java": "package a;\nvoid main(" },
    [expect.stringMatching(/^mvn /), "java -cp 'target/classes:target/dependency/*' a.Desk"],
  ],
  [
    "Ruby",
    { Gemfile: "", "config.ru": "" },
    [expect.stringMatching(/bundle install$/), "bundle exec rackup -p $PORT"],
  ],
  ["PHP", { "public/index.php": "" }, ["PHP_CLI_SERVER_WORKERS=8 php -S 127.0.0.1:$PORT -t public"]],
  ["a launcher before a guess", { "run.sh": "#!/usr/bin/env bash\n", "app.py": "" }, ["bash ./run.sh"]],
  ["a Procfile", { Procfile: "worker: a\r\nweb: b --port $PORT\r\n" }, ["b --port $PORT"]],
  ["a Makefile", { Makefile: "all:\nrun: all\n\t./a\n" }, ["make run"]],
  [
    "one folder down",
    { "README.md": "", "docs/app.py": "", "desk/package.json": pkg({ start: "x" }) },
    [`(in desk) ${NPM}`, "(in desk) npm run start"],
  ],
  [
    "a client in its own folder",
    { "server.js": "", "web/package.json": pkg({ build: "vite build", dev: "vite" }) },
    [`(in web) ${NPM}`, "(in web) npm run build", "node server.js"],
  ],
  [
    "the source of the top manifest, in a folder",
    { "package.json": pkg({}, { devDependencies: { tsx: "4" } }), "server/index.ts": "" },
    [NPM, "tsx server/index.ts"],
  ],
  [
    "the same in Python",
    { "requirements.txt": "a", "desk/main.py": "from desk import api" },
    [pip("-r requirements.txt"), "python3 -m desk.main"],
  ],
  [
    "workspaces",
    { "package.json": pkg({ start: "x" }, { workspaces: ["web"] }), "web/package.json": pkg({}) },
    [NPM, "npm run start"],
  ],
])("plans %s", (_, files, expected) => {
  expect(lines(planApp(folder(files), []))).toEqual(expected);
});

test.each([
  ["source in a folder", { build: "tsc" }, { "server/index.ts": "" }, ".", true],
  ["a client that can be started", { build: "tsc" }, { "web/package.json": pkg({ start: "x" }) }, ".", true],
  ["the whole app below a list of packages", {}, { "desk/package.json": pkg({ start: "x" }) }, "desk", false],
])("with a manifest at the top and %s", (_, scripts, files, root, guessed) => {
  expect(planApp(folder({ "package.json": pkg(scripts), ...files }), [])).toMatchObject({
    root,
    start: { guessed },
  });
});

test("a virtualenv is made again under its name, with what it held", () => {
  const plan = planApp(folder({ "app.py": "" }), [
    { path: "env", why: "virtualenv", packages: ["flask==3.0"] },
  ]);
  expect(lines(plan)).toEqual([pip("flask==3.0", "env"), "python3 app.py"]);
  expect(plan.bins).toEqual(["env/bin"]);
});

test("a prebuilt program is started, and a script with its run bit is not taken for one", () => {
  const app = folder({ "notes.sh": "#!/bin/sh" });
  chmodSync(join(app, "notes.sh"), 0o755);
  copyFileSync("/bin/sh", join(app, "my desk"));
  expect(lines(planApp(app, []))).toEqual(["'./my desk'"]);
});

test("--start runs in the folder that was given, and needs no runtime that it does not use", () => {
  const plan = planApp(folder({ "desk/app.rb": "" }), [], "./serve");
  expect([plan.start, plan.needs]).toEqual([{ line: "./serve", cwd: "." }, []]);
});

test("does not choose between two folders that could be started", () => {
  const plan = planApp(folder({ "api/app.py": "", "web/package.json": pkg({ dev: "vite" }) }), []);
  expect(plan.start).toBeUndefined();
  expect(noStartCommand(plan).message).toContain("api, web");
});

test("refuses a package that lies outside the app", () => {
  const app = (range) => folder({ "package.json": pkg({ start: "x" }, { dependencies: { kit: range } }) });
  expect(() => planApp(app("file:../kit.tgz"), [])).toThrow("outside its folder");
  expect(planApp(app("file:vendor/kit.tgz"), []).install).toHaveLength(1);
});
