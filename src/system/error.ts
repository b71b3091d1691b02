export const EXIT = { done: 0, failed: 1, usage: 2, environment: 3 } as const;
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];

/** The only error a user sees: one line that says what is wrong and what to do about it. */
export class PdeskError extends Error {
  constructor(
    readonly code: string,
    message: string,
    readonly remedy: string,
    readonly exitCode: ExitCode,
  ) {
    super(message);
  }
}

/** Bad usage or bad input: exit 2. */
export function usageError(code: string, message: string, remedy: string): PdeskError {
  return new PdeskError(code, message, remedy, EXIT.usage);
}

/** A fault of the machine or the network, with nothing judged: exit 3. */
export function environmentError(code: string, message: string, remedy: string): PdeskError {
  return new PdeskError(code, message, remedy, EXIT.environment);
}

/** A write that failed is exit 3. A path that could not lead to such a file on any disk is bad usage. */
export function writeError(what: string, error: unknown): PdeskError {
  if (error instanceof PdeskError) return error;
  const problem = `Cannot write ${what}: ${reasonOf(error)}.`;
  return ["ENOENT", "ENOTDIR", "EISDIR", "EEXIST"].includes(codeOf(error) ?? "")
    ? usageError("unwritable", problem, "Check the path.")
    : environmentError("unwritable", problem, "Check that there is room, and that you may write there.");
}

/** Does the work, and throws its failure as one to write `what`. */
export function writing<Result>(what: string, work: () => Result): Result {
  try {
    return work();
  } catch (error) {
    throw writeError(what, error);
  }
}

/** Whether the disk refused a write, wherever that was. */
export function isDiskFault(error: unknown): boolean {
  return /^(ENOSPC|EDQUOT|EFBIG|EROFS|SQLITE_(FULL|READONLY|IOERR_WRITE))$/.test(codeOf(error) ?? "");
}

/** The code that a system call, SQLite or fetch put on an error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error && typeof error.code === "string" ? error.code : undefined;
}

const PLAIN_REASONS: Record<string, string> = {
  ENOENT: "no such file or folder",
  ENOTDIR: "part of the path is not a folder",
  EISDIR: "it is a folder",
  EACCES: "permission denied",
  EPERM: "permission denied",
  EROFS: "the disk is read-only",
  ENOSPC: "the disk is full",
  EDQUOT: "the disk quota is used up",
  EFBIG: "the file is too large for the disk",
  ECONNREFUSED: "connection refused",
  ConnectionRefused: "connection refused",
  ECONNRESET: "the connection was closed",
  ENOTFOUND: "the host name did not resolve",
};

/** Why something was thrown, in words that fit inside a sentence. */
export function reasonOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // Clean-up failed too, and the wrapper has no message.
  if (error instanceof SuppressedError) return reasonOf(error.suppressed);
  if (error.name === "TimeoutError") return "no answer in time";
  return PLAIN_REASONS[codeOf(error) ?? ""] ?? error.message.replace(/\.$/, "");
}
