import type { Entry, Problem } from "../formats/seal.ts";

/** How what is in a folder differs from what was sealed. */
export function differences(sealed: readonly Entry[], found: readonly Entry[]): Problem[] {
  const byPath = (entries: readonly Entry[]): Map<string, Entry> =>
    new Map(entries.map((entry) => [entry.path, entry]));
  const [then, now] = [byPath(sealed), byPath(found)];
  // A folder that was emptied or filled is told by its files alone.
  const explained = ({ path, type }: Entry, others: readonly Entry[]): boolean =>
    type === "folder" && others.some((other) => other.path.startsWith(`${path}/`));

  const problems: Problem[] = [];
  for (const entry of sealed) {
    const { path } = entry;
    const present = now.get(path);
    const detail = present && change(entry, present);
    if (detail) problems.push({ path, kind: "changed", detail });
    if (!present && !explained(entry, found))
      problems.push({ path, kind: "missing", detail: `a ${entry.type} was sealed here` });
  }
  for (const entry of found)
    if (!then.has(entry.path) && !explained(entry, sealed))
      problems.push({ path: entry.path, kind: "added", detail: "it is not in the seal" });
  return problems;
}

function change(then: Entry, now: Entry): string | undefined {
  if (then.type !== now.type) return `it was a ${then.type}`;
  if (then.type === "link" && now.type === "link" && then.target !== now.target)
    return `it pointed to ${then.target}`;
  if (then.type !== "file" || now.type !== "file") return undefined;
  if (then.sha256 !== now.sha256) return "its content differs";
  if (then.executable !== now.executable) return `its run bit was ${then.executable ? "cleared" : "set"}`;
  return undefined;
}
