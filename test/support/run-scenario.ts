import { readFileSync } from "node:fs";
import { join } from "node:path";

export const urlIn = (prompt) => /http:\/\/127\.0\.0\.1:\d+/.exec(prompt)[0];
export const eventsOf = (cwd, { log }) =>
  readFileSync(join(cwd, "out", log), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line).evt);
