// What a seeded file's code shows of its role. These signs only settle the plain cases: for any other the task is refused.

import { CODE } from "../../../grade/starter/file-names.ts";

const CAN_FAIL =
  /\bassert|\bexit(Code)?\s*[( =]\s*[^\s0)]|\bexpect\(|\b(exec(File)?Sync|check_call)\b|\bcheck=True/;
const CAN_FAIL_IN_SHELL = /\b(test|grep|diff|cmp) |\[ |^\s*set -\w*e/m;
const TAKES_ARGUMENTS = /\b(argv|ARGV|argparse|parseArgs|stdin|getopts)\b|\$\{?[1@*]/;
const GIVES_RESULTS = /\bexports?\b|^\s*(def|class) |\b(console\.log|print|printf|puts|echo|stdout)\b/m;
const READS_FILES =
  /\b(read(File|dir)|exists|l?stat|access|glob|open|listdir|walk|Path|isfile)(Sync)?\(|\b(git|grep|diff|cmp|cat|ls|find)\b['"]?[ ,]|(\btest|\[) (! )?-[a-z] /;

export function isCode(path: string, text: string): boolean {
  return CODE.test(path) || text.startsWith("#!");
}

export function canFail(path: string, text: string): boolean {
  const isShell = /\.(ba)?sh$/.test(path) || /^#!.*sh\b/.test(text);
  return CAN_FAIL.test(text) || (isShell && CAN_FAIL_IN_SHELL.test(text));
}

export function takesArguments(text: string): boolean {
  return TAKES_ARGUMENTS.test(text);
}

/** Whether it prints or exports something, which another file could judge. */
export function givesResults(text: string): boolean {
  return GIVES_RESULTS.test(text);
}

/** Whether it may depend on a file that is not seeded, or that it does not name. */
export function readsOtherFiles(text: string, isSeeded: (name: string) => boolean): boolean {
  const imports = Array.from(text.matchAll(/["'`](\.\.?\/[^"'`\n]*)/g), ([, path = ""]) => `"${path}"`);
  return READS_FILES.test(text) || !imports.every(isSeeded);
}
