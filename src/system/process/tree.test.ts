import { expect, test } from "bun:test";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { until } from "../../../test/support/pdesk.ts";
import { escapees, sleepers, uniqueSeconds } from "../../../test/support/processes.ts";
import { shellCommand } from "./child.ts";
import { endFamily } from "./family.ts";
import { tableFromPs } from "./process-table.ts";
import { startTree } from "./tree.ts";

const env = { PATH: process.env.PATH, HOME: process.env.HOME };
const run = (line) => startTree({ argv: shellCommand(line), cwd: "/", env });

test.concurrent("gives the command's exit code and output, or 127 for a program that is not there", async () => {
  await using tree = run("echo out; echo err >&2; exit 7");
  expect(await tree.exited).toBe(7);
  await until(() => tree.lastLines().length === 2);
  expect(tree.lastLines().sort()).toEqual(["err", "out"]);
  await using absent = startTree({ argv: ["/no/such/program"], cwd: "/", env });
  expect(await absent.exited).toBe(127);
});

test.concurrent("knows and ends processes that left their parent, session and environment", async () => {
  const seconds = uniqueSeconds();
  const tree = run(escapees(seconds));
  expect(await tree.exited).toBe(0);
  await until(() => sleepers(seconds) === 3);
  expect(tree.members()).toHaveLength(3);
  await tree[Symbol.asyncDispose]();
  expect(sleepers(seconds)).toBe(0);
});

test.concurrent("ends a command that has killed its keeper", async () => {
  const seconds = uniqueSeconds();
  const tree = run(`sleep ${seconds} & kill -9 $PPID; wait`);
  await tree.exited;
  await until(() => sleepers(seconds) === 1);
  await tree[Symbol.asyncDispose]();
  expect(sleepers(seconds)).toBe(0);
});

test.concurrent("an orphan that ends is gone, for a script that waits for it", async () => {
  await using tree = run(
    'pid=$(sleep 0.1 >/dev/null & echo $!); while kill -0 "$pid"; do sleep 0.05; done; exit 4',
  );
  expect(await tree.exited).toBe(4);
});

test.concurrent("processes and the scratch folder go when pdesk is killed outright", async () => {
  const seconds = uniqueSeconds();
  const script = `import { startTree } from ${JSON.stringify(join(import.meta.dir, "tree.ts"))};
    import { scratchFolder } from ${JSON.stringify(join(import.meta.dir, "scratch-folder.ts"))};
    const { path } = scratchFolder();
    startTree({ argv: ["sh", "-c", process.env.LINE], cwd: path, env: ${JSON.stringify(env)} });
    console.log(path);`;
  const parent = Bun.spawn([process.execPath, "-e", script], { env: { ...env, LINE: escapees(seconds) } });
  const scratch = new TextDecoder().decode((await parent.stdout.getReader().read()).value).trim();
  await until(() => sleepers(seconds) === 3);
  expect(existsSync(scratch)).toBe(true);
  parent.kill("SIGKILL");
  await until(() => sleepers(seconds) === 0 && !existsSync(scratch));
});

test.concurrent("with ps alone, as on macOS, a daemon is found by its mark and a stranger is left", async () => {
  const [seconds, other] = [uniqueSeconds(), uniqueSeconds()];
  const mark = `PDESK_TREE_${seconds.slice(4)}`;
  await using _stranger = Bun.spawn(["sleep", other]);
  Bun.spawn(shellCommand(`(sleep ${seconds} &)`), {
    env: { ...env, [mark]: "1" },
    detached: true,
    stdout: "ignore",
  });
  await until(() => sleepers(seconds) === 1);
  await endFamily({ mark }, tableFromPs);
  expect([sleepers(seconds), sleepers(other)]).toEqual([0, 1]);
});
