import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { maskable, type Variables } from "../variables.ts";
import type { SeenCall } from "./seen-call.ts";

const MASK = /MASKEDx{2,}/g;

/**
 * An agent may paste its account's values into the app, and they are masked before it is sealed. The copy that runs
 * gets them back, where a mask's length tells which one it was. True if every mask could be told.
 */
export function restorePasted(folder: string, files: readonly string[], variables: Variables): boolean {
  const values = [...new Set(maskable(variables))].map((value) => Buffer.from(value).toString("latin1"));
  let whole = true;
  for (const file of files) {
    const path = join(folder, file);
    if (Bun.file(path).size === 0) continue;
    const restored = readFileSync(path, "latin1").replace(MASK, (mask) => {
      const [value, another] = values.filter(({ length }) => length === mask.length);
      whole &&= value !== undefined && another === undefined;
      return value !== undefined && another === undefined ? value : mask;
    });
    writeFileSync(path, restored, "latin1");
  }
  return whole;
}

/** Whether the API refused a call that carried none of the account's values. */
export function wasRefusedWithout(variables: Variables, calls: readonly SeenCall[]): boolean {
  return calls.some(({ status, path, query, headers, body }) => {
    const basic = Buffer.from(headers.authorization?.replace(/^basic /i, "") ?? "", "base64").toString();
    const sent = [path, query, body, basic, ...Object.values(headers)].join("\n");
    return (
      status >= 400 &&
      (sent.search(MASK) !== -1 ||
        ([401, 403].includes(status) && !maskable(variables).some((value) => sent.includes(value))))
    );
  });
}
