import { copyFileSync, linkSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { findConfinement } from "../../src/system/process/find-confinement.ts";
import { scratchFolder } from "../../src/system/process/scratch-folder.ts";

export const PROJECT = join(import.meta.dir, "../..");

/** The files that one process runs share it, and it goes when that process ends. */
export const SCRATCH = scratchFolder();
const scratch = SCRATCH.path;
const running = new Set();

/** A test that needs /proc or another part of Linux runs only where this is true. */
export const LINUX = process.platform === "linux";

/** Whether this machine gives each trial files and a network of its own. */
export const CONFINES = await findConfinement([]).then(
  ({ ownPorts }) => ownPorts,
  () => false,
);

/** Where it does not, the tests of other things still run. */
export function withRights(args) {
  const mustSay = !CONFINES && ["run", "live"].includes(args[0]) && !args.includes("--unconfined");
  return mustSay ? [...args, "--unconfined"] : args;
}

/** Most tests of a scenario tell its attempts apart by their order, which only one job at a time keeps. */
function inOrder(args) {
  const isScenario = args[0] === "run" && !args.includes("--corpus");
  return isScenario && !args.some((word) => word.startsWith("--jobs")) ? [...args, "--jobs", "1"] : args;
}

/** Most tests of `run` read the report's tables. One of its short ending passes `short`. */
function inDetail(args, short) {
  return args[0] === "run" && !short && !args.includes("--details") ? [...args, "--details"] : args;
}

/** The built binary, away from the checkout and its node_modules. */
export const BINARY = join(scratch, "pdesk");
try {
  linkSync(join(PROJECT, "dist/pdesk"), BINARY);
} catch {
  // The temporary folder is on another file system.
  copyFileSync(join(PROJECT, "dist/pdesk"), BINARY);
}

export function cleanUp() {
  for (const child of running) child.kill("SIGKILL");
}

/** A new folder holding the given files, by relative path. */
export function folder(files = {}) {
  const root = mkdtempSync(join(scratch, "dir-"));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), content);
  }
  return root;
}

function spawn(args, { cwd = folder(), env = {}, stdin, short } = {}) {
  const child = Bun.spawn([BINARY, ...withRights(inOrder(inDetail(args, short)))], {
    cwd,
    env: { PATH: process.env.PATH, HOME: cwd, TMPDIR: scratch, ...env },
    stdio: [stdin === undefined ? "ignore" : Buffer.from(stdin), "pipe", "pipe"],
  });
  running.add(child);
  child.exited.then(() => running.delete(child));
  return { child, cwd };
}

/** Starts the binary and gives its process, for a test that will kill it. */
export function launch(args, options) {
  return spawn(args, options).child;
}

/** Runs the binary to its end. Options: `cwd`, `env`, `stdin`, `short`. */
export async function pdesk(args, options) {
  const { child } = spawn(args, options);
  const [stdout, stderr, code] = await Promise.all([child.stdout.text(), child.stderr.text(), child.exited]);
  return { stdout, stderr, code, json: () => JSON.parse(stdout) };
}

/** Polls until `probe` gives something truthy, and returns that. */
export async function until(probe, what = probe.toString(), timeoutMs = 20_000) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    const value = await probe();
    if (value) return value;
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}`);
    await Bun.sleep(10);
  }
}

/** Starts a command that keeps running, and waits for its first line on stdout. */
export async function start(args, options) {
  const { child, cwd } = spawn(args, options);
  const output = { stdout: "", stderr: "" };
  const drained = Promise.all(
    ["stdout", "stderr"].map(async (name) => {
      for await (const text of child[name].pipeThrough(new TextDecoderStream())) output[name] += text;
    }),
  );
  const exited = drained.then(() => child.exited);
  const stop = (signal = "SIGTERM") => {
    child.kill(signal);
    return exited;
  };
  let ended = false;
  exited.then(() => {
    ended = true;
  });
  await until(() => output.stdout.includes("\n") || ended, `pdesk ${args.join(" ")}`, 50_000);
  if (!output.stdout.includes("\n")) throw new Error(`pdesk ${args.join(" ")} ended: ${output.stderr}`);
  return {
    cwd,
    pid: child.pid,
    output,
    exited,
    stop,
    /** The complete lines of stdout so far, parsed. */
    lines: () => jsonLines(output.stdout),
    [Symbol.asyncDispose]: () => stop(),
  };
}

/** Starts `pdesk serve` on a free port. */
export async function serve(args, options) {
  const port = args.includes("--port") ? [] : ["--port", "0"];
  const server = await start(["serve", ...args, ...port, "--json"], options);
  const [info] = server.lines();
  const events = (evt) =>
    jsonLines(readFileSync(info.log, "utf8")).filter((event) => evt === undefined || event.evt === evt);
  const get = (path, init) => fetch(info.url + path, { redirect: "manual", ...init });
  return { ...server, ...info, info, events, get };
}

function jsonLines(text) {
  return text
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}
