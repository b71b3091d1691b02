import { lstatSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MIB } from "../../system/http/body.ts";
import { once } from "../../system/once.ts";
import { decodeText } from "../../system/text/decode.ts";
import { grouped } from "../../system/text/plural.ts";
import { entriesUnder, find } from "../../system/workspace-files.ts";

const MOST_FILES = 2000;
const MOST_BYTES = 64 * MIB;
/** A shorter line, such as a closing brace, gives nothing away, and turns up in messages by chance. */
const SHORTEST_SECRET = 12;
/** What running the tests by hand leaves among them. */
const LITTER = /(^|\/)(\.git|\.DS_Store|\.pytest_cache|__pycache__|node_modules)$/;

/** A folder of tests that no agent sees. It is read once, so every attempt meets the same tests. */
export interface HiddenTests {
  digest: string;
  /** Writes the files into a copy of the app, in place of whatever the app has at their paths. */
  layOver(folder: string): void;
  /** Takes every line of the tests' source out of a line that was printed. */
  withoutSource(line: string): string;
}

interface HiddenFile {
  path: string;
  bytes: Buffer;
  mode: number;
}

/** `refuse` makes the error, from the rest of a sentence whose subject is the folder. */
export function readHiddenTests(folder: string, refuse: (problem: string) => Error): HiddenTests {
  const files: HiddenFile[] = [];
  let size = 0;
  for (const path of hiddenTestPaths(folder)) {
    const found = find(folder, path);
    if (found.kind !== "file") throw refuse(`holds ${path}, which is not a plain file within it`);
    size += found.size;
    if (size > MOST_BYTES || files.length === MOST_FILES)
      throw refuse(`holds more than the limit of ${grouped(MOST_FILES)} files or ${MOST_BYTES / MIB} MiB`);
    files.push({ path, bytes: readFileSync(found.real), mode: lstatSync(found.real).mode | 0o200 });
  }
  if (files.length === 0) throw refuse("is an empty folder");

  const hashes = files.map(({ path, bytes }) => [path, Bun.SHA256.hash(bytes, "hex")]);
  const sourceLines = once(() => sourceLinesOf(files));
  return {
    digest: Bun.SHA256.hash(JSON.stringify(hashes), "hex"),
    layOver(app) {
      for (const file of files) replaceFile(app, file);
    },
    withoutSource: (line) =>
      sourceLines().reduce((rest, source) => rest.replaceAll(source, "[a line of the test]"), line),
  };
}

export function* hiddenTestPaths(folder: string): Generator<string> {
  for (const { path, stats } of entriesUnder(folder, (each) => LITTER.test(each)))
    if (!stats?.isDirectory()) yield path;
}

/** Nothing is written through what the app left there: a link may lead anywhere, and copies share their packages. */
function replaceFile(app: string, { path, bytes, mode }: HiddenFile): void {
  let folder = app;
  for (const step of path.split("/").slice(0, -1)) {
    folder = join(folder, step);
    if (lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) continue;
    rmSync(folder, { force: true });
    mkdirSync(folder);
  }
  rmSync(join(app, path), { recursive: true, force: true });
  writeFileSync(join(app, path), bytes, { mode, flag: "wx" });
}

/** A runner quotes a statement without the sign that ends it. */
function sourceLinesOf(files: readonly HiddenFile[]): string[] {
  return files
    .flatMap(({ bytes }) => (bytes.includes(0) ? [] : decodeText(bytes).split("\n")))
    .map((line) => line.trim().replace(/[;,]$/, ""))
    .filter(({ length }) => length >= SHORTEST_SECRET);
}
