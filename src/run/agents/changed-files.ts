import { chmodSync, lstatSync, readdirSync, type Stats } from "node:fs";
import { join } from "node:path";

/** A file system's clock is coarser than the process's, and may lag it by a tick. */
const TICK_MS = 20;

/** All in a folder that was made or changed since then, by the time that no program can set. Deepest first. */
export function* changedSince(folder: string, time: number): Generator<{ path: string; stats: Stats }> {
  const { mode } = lstatSync(folder);
  if ((mode & 0o700) !== 0o700) chmodSync(folder, mode | 0o700);
  for (const name of readdirSync(folder)) {
    const path = join(folder, name);
    // A name that is not UTF-8 cannot be found again by its text.
    const stats = lstatSync(path, { throwIfNoEntry: false });
    if (stats?.isDirectory()) yield* changedSince(path, time);
    const inWholeSeconds = stats !== undefined && stats.ctimeMs % 1000 === 0;
    if (stats && stats.ctimeMs >= time - (inWholeSeconds ? 2000 : TICK_MS)) yield { path, stats };
  }
}

/** Differs once anything in the folder has been made, changed or removed. */
export function stateOf(folder: string): string {
  if (!lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return "";
  const entries = [...changedSince(folder, 0)].map(
    ({ path, stats }) => `${path} ${stats.ctimeMs} ${stats.size}`,
  );
  return String(Bun.hash(entries.join("\n")));
}
