import { environmentError } from "../error.ts";

/** `what` needs /bin/sh or process groups, and begins the sentence. */
export function requirePosix(what: string): void {
  if (process.platform === "win32")
    throw environmentError("unsupported_system", `${what} needs Linux or macOS.`, "Run it in WSL.");
}
