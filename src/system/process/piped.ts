import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type OpenTree, openTree } from "./tree.ts";

/**
 * Bun connects a child by sockets, and on Linux `/dev/stdin` and `/dev/stderr` cannot be opened on a socket.
 * So the program gets real pipes. Their readers ignore the request to end, and stop when all is passed on.
 */
const THROUGH_PIPES = `
  command -p mkfifo "$0/out" "$0/err" || exit 126
  (trap '' TERM; command -p cat "$0/out" & command -p cat "$0/err" >&2 &)
  [ ! -f "$0/in" ] || exec <"$0/in"
  exec "$@" >"$0/out" 2>"$0/err"`;

export interface PipedOptions {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
  /** An empty folder for the pipes. */
  folder: string;
  /** All of its input. Without it, the tree has a `stdin` to write to. */
  input?: string;
}

export function startPiped({ argv, cwd, env, folder, input }: PipedOptions): OpenTree {
  if (input !== undefined) writeFileSync(join(folder, "in"), input);
  const command = { argv: ["/bin/sh", "-c", THROUGH_PIPES, folder, ...argv], cwd, env };
  return openTree(command, input === undefined ? "pipe" : "ignore");
}
