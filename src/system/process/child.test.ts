import { expect, test } from "bun:test";
import { join } from "node:path";
import { until } from "../../../test/support/pdesk.ts";
import { shellCommand, startChild } from "./child.ts";

/** A zombie has ended, though a signal still finds it. */
function alive(pid) {
  const state = Bun.spawnSync(["ps", "-o", "stat=", "-p", String(pid)]).stdout.toString();
  return state.trim() !== "" && !state.includes("Z");
}

test("reports the exit code and the last lines", async () => {
  await using child = startChild({ argv: shellCommand("seq 1 30; printf end; exit 7") });
  expect(await child.exited).toBe(7);
  expect(child.lastLines().slice(-2)).toEqual(["30", "end"]);
  expect(child.lastLines()).toHaveLength(20);
});

test("disposing ends grandchildren, even ones that ignore SIGTERM", async () => {
  const child = startChild({ argv: shellCommand("trap '' TERM; sleep 60 & echo $!; wait") });
  const grandchild = await until(() => child.lastLines()[0]);
  expect(alive(grandchild)).toBe(true);
  await child[Symbol.asyncDispose]();
  await until(() => !alive(grandchild));
});

test("the group ends when its parent is killed outright", async () => {
  const script = `import { shellCommand, startChild } from ${JSON.stringify(join(import.meta.dir, "child.ts"))};
    await startChild({ argv: shellCommand("sleep 60 & echo $!; wait"), onLine: console.log }).exited;`;
  const parent = Bun.spawn([process.execPath, "-e", script], { stdout: "pipe" });
  const grandchild = Number(new TextDecoder().decode((await parent.stdout.getReader().read()).value));
  expect(alive(grandchild)).toBe(true);
  parent.kill("SIGKILL");
  await until(() => !alive(grandchild));
});
