#!/usr/bin/env node
// What npm installs as `pdesk`. It runs on Node, and needs no install script, since npm may be set to skip those.
import { spawn } from "node:child_process";
import { constants } from "node:os";
import { executable, PACKAGE } from "./executable.js";

/** @param {Error} error */
function giveUp(error) {
  console.error(`pdesk: ${error.message}`);
  process.exit(3);
}

try {
  const child = spawn(executable(), process.argv.slice(2), {
    stdio: "inherit",
    env: { ...process.env, PDESK_NPM_PACKAGE: PACKAGE },
  });
  // On Windows the console tells both processes, and `kill` would leave pdesk no time to stop in order.
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"])
    process.on(name, () => process.platform === "win32" || child.kill(name));
  child.on("error", giveUp);
  child.on("exit", (code, signal) => process.exit(code ?? 128 + constants.signals[signal]));
} catch (error) {
  giveUp(error);
}
