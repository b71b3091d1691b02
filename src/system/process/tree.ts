import { join } from "node:path";
import { endFamily, type Family, membersOf } from "./family.ts";
import type { News, Order } from "./keeper.ts";
import { followOutput } from "./output.ts";
import type { ProcessRow } from "./process-table.ts";

const KEEPER = Bun.isStandaloneExecutable
  ? [process.execPath]
  : [process.execPath, join(import.meta.dir, "keeper.ts")];

export interface TreeOptions extends NonNullable<Order["command"]> {
  /** Called with each line of stdout and stderr. */
  onLine?(line: string): void;
}

/** A command with every process that came from it. All of them end with it, and with pdesk. */
export interface Tree extends AsyncDisposable {
  /** The command's own exit code. What it started may live on. */
  exited: Promise<number>;
  /** Undefined until the command has been started. */
  members(): ProcessRow[] | undefined;
  lastLines(): string[];
}

/** A tree whose three streams are the caller's. They stay open until it is disposed. */
export interface OpenTree extends Omit<Tree, "lastLines"> {
  stdin: Bun.FileSink | undefined;
  stdout: ReadableStream<Uint8Array>;
  stderr: ReadableStream<Uint8Array>;
}

/** For programs that nobody vouches for, which may leave their process group, their parent and their session. */
export function startTree({ onLine, ...command }: TreeOptions): Tree {
  return followed(openTree(command), onLine);
}

export function openTree(
  { argv, cwd, env }: NonNullable<Order["command"]>,
  stdin: "pipe" | "ignore" = "ignore",
): OpenTree {
  const mark = newMark();
  return startKeeper({ mark, command: { argv, cwd, env: { ...env, [mark]: "1" } } }, stdin);
}

/** For a program that a library starts: whatever has `mark` in its arguments or environment ends with this. */
export function guardTree(): AsyncDisposable & { mark: string } {
  const mark = newMark();
  return { ...followed(startKeeper({ mark }, "ignore")), mark };
}

function newMark(): string {
  return `PDESK_TREE_${crypto.randomUUID().replaceAll("-", "")}`;
}

function followed(tree: OpenTree, onLine?: (line: string) => void): Tree {
  const { drained, lastLines } = followOutput([tree.stdout, tree.stderr], onLine);
  return {
    // The keeper holds the pipes open, so the last lines are given a moment rather than awaited.
    exited: tree.exited.then((code) => Bun.sleep(20).then(() => code)),
    members: tree.members,
    lastLines,
    async [Symbol.asyncDispose]() {
      await tree[Symbol.asyncDispose]();
      await Promise.race([drained, Bun.sleep(200)]);
    },
  };
}

function startKeeper(order: Order, stdin: "pipe" | "ignore"): OpenTree {
  const exit = Promise.withResolvers<number>();
  const family: Family = { mark: order.mark };
  let begun = false;
  const keeper = Bun.spawn(KEEPER, {
    cwd: "/",
    env: { PDESK_KEEPER: "1", PATH: process.env.PATH },
    stdio: [stdin, "pipe", "pipe"],
    detached: true,
    ipc(news: News) {
      begun = true;
      if ("pid" in news) family.group = news.pid;
      else exit.resolve(news.exitCode);
    },
  });
  family.keeper = keeper.pid;
  keeper.send(order);
  const gone = keeper.exited.then((code) => {
    begun = true;
    family.keeper = undefined;
    return code;
  });

  return {
    exited: Promise.race([exit.promise, gone]),
    members: () => (begun ? membersOf(family) : undefined),
    stdin: keeper.stdin,
    stdout: keeper.stdout,
    stderr: keeper.stderr,
    async [Symbol.asyncDispose]() {
      keeper.kill("SIGTERM");
      // The command may have killed its keeper.
      if ((await gone) !== 0) await endFamily(family);
    },
  };
}
