import { usageError } from "../system/error.ts";

/** A port as typed on the command line. 0 asks the system for a free one. */
export function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65535) return Number(text);
  throw usageError("bad_port", `"${text}" is not a port.`, "Give a number from 0 to 65535.");
}
