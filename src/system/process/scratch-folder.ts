import { mkdtempSync, realpathSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { requirePosix } from "./posix.ts";

export interface ScratchFolder extends AsyncDisposable {
  path: string;
}

/** pdesk writes a line when it is done. If it dies instead, the programs that use the folder get time to end. */
const REMOVER = 'read _ || sleep 3; rm -rf "$1" || { chmod -R u+rwx "$1"; rm -rf "$1"; }';

/** A private temporary folder that is removed on disposal, and also when pdesk is killed outright. */
export function scratchFolder(parent: string = tmpdir()): ScratchFolder {
  requirePosix("This command");
  const path = realpathSync(mkdtempSync(join(parent, "pdesk-")));
  const remover = Bun.spawn(["/bin/sh", "-c", REMOVER, "pdesk-remover", path], {
    stdio: ["pipe", "ignore", "ignore"],
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    detached: true,
  });
  return {
    path,
    async [Symbol.asyncDispose]() {
      remover.stdin.write("\n");
      await remover.stdin.end();
      await remover.exited;
    },
  };
}
