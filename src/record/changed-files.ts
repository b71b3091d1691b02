import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { parsePatch } from "diff";
import { orElse } from "../system/or-else.ts";
import { ANY_FILE_MASK } from "../system/secrets/file-masks.ts";
import { issuedKeysIn, type Secret } from "../system/secrets/find.ts";
import { holdsKnown } from "../system/secrets/known.ts";
import { SANDBOX_SECRET } from "../system/secrets/looks.ts";
import { isKeyFile } from "../system/secrets/sources.ts";
import { decodeText } from "../system/text/decode.ts";
import { latestSubmission } from "./check-results.ts";
import { isOwnFile, readOwnFile } from "./own-file.ts";
import { CHANGES_FILE, TRIAL_FILES } from "./trial-paths.ts";

/** How much of a stored patch, or of an app's files together, is read. */
export const MOST_READ_MB = 16;
const MOST_BYTES = MOST_READ_MB * 1e6;
const LARGEST_FILE = 1e6;
const MOST_KEY_FILES = 20;
const LARGEST_KEY_FILE = 16_000;
/** A mask, a key of the mock's, which is masked by its looks, a date, and the name of a variable. */
const NO_KEY = /^(?:MASKED|pdesk_|\d{4}-\d\d-|[A-Z\d]+_[A-Z\d_]+$)/;

const LOCK_FILE = /\.lockb?$|[-.]lock\.(json|ya?ml)$|^(go\.sum|npm-shrinkwrap\.json)$|\.lockfile$/i;
const PACKAGE_FOLDER =
  /^(?:.*?\/)??(?:node_modules|vendor|site-packages|bower_components|\.?venv|\.yarn|\.npm|\.cache)(?=\/)/;
/** Data and settings, which unlike code say nothing once their keys are gone. */
const DATA_FILE = /^\.?[^.]*$|\.(json[cl5]?|txt|ya?ml|toml|ini|cfg|conf|properties|xml|csv|log)$/i;
const NAMED_FOR_KEYS =
  /(?:^|[._-])(?:(?:api)?key|secret|token|credential|password|cookie|creds)s?(?:$|[._-])/i;

export interface Hunk {
  oldStart: number;
  newStart: number;
  /** Each begins with `+`, `-` or a space. */
  lines: string[];
}

export interface ChangedFile {
  path: string;
  change: "added" | "changed" | "removed";
  added: number;
  removed: number;
  hunks: Hunk[];
  /** Why it has no hunks. Of `keys`, the lines are still counted. */
  without?: "keys" | "lock" | "binary" | "link" | "large" | "unreadable";
}

export interface Changes {
  /** `unknown`: the task may have begun with files, which the trial does not store. */
  against: "starter" | "nothing" | "unknown";
  files: ChangedFile[];
  /** Folders of packages and caches. */
  packages: string[];
  /** The stored patch goes on past what was read. */
  isCut: boolean;
}

/** What the newest sealed submission changed of its starter, or all its files. Its text is as stored. */
export function readChanges(trial: string): Changes | undefined {
  const submission = latestSubmission(trial);
  if (!submission) return undefined;
  const packages = new Set(
    submission.leftOut.flatMap(({ path, why }) => (/^(packages|virtualenv|cache)$/.test(why) ? path : [])),
  );
  const isOwnWork = ({ path }: { path: string }): boolean => {
    const folder = PACKAGE_FOLDER.exec(path)?.[0];
    if (folder) packages.add(folder);
    return !folder;
  };
  const patch = readOwnFile(trial, join(dirname(submission.folder), CHANGES_FILE), MOST_BYTES);
  if (patch) {
    const isCut = patch.size > MOST_BYTES;
    const parts = patch.bytes.toString().split(/(?<=\n)(?=diff --git )/);
    const files = (isCut ? parts.slice(0, -1) : parts).flatMap(fileOfPatch).filter(isOwnWork);
    return { against: "starter", files, packages: [...packages], isCut };
  }
  let room = MOST_BYTES;
  const files = submission.entries.filter(isOwnWork).flatMap(({ path, type }): ChangedFile[] => {
    const bare: ChangedFile = { path, change: "added", added: 0, removed: 0, hunks: [] };
    if (type !== "file") return type === "link" ? [{ ...bare, without: "link" }] : [];
    if (LOCK_FILE.test(basename(path))) return [{ ...bare, without: "lock" }];
    const read = readOfApp(trial, submission.folder, path, Math.min(room, LARGEST_FILE));
    if (!read) return [{ ...bare, without: "unreadable" }];
    room -= read.bytes.length;
    const text = decodeText(read.bytes);
    if (text.includes("\0")) return [{ ...bare, without: "binary" }];
    if (read.size > read.bytes.length) return [{ ...bare, without: "large" }];
    const lines = text === "" ? [] : text.replace(/\n$/, "").split("\n");
    return [withHunks(bare, [{ oldStart: 0, newStart: 1, lines: lines.map((line) => `+${line}`) }])];
  });
  // Only a corpus's trial has no manifest, and those of 0.1.0 kept no patch.
  const against = existsSync(join(trial, TRIAL_FILES.manifest)) ? "nothing" : "unknown";
  return { against, files, packages: [...packages], isCut: false };
}

/** What looks like a key in the newest submission's files of keys. The agent may have printed one with no word to tell it by. */
export function keysOfApp(trial: string): Secret[] {
  const submission = latestSubmission(trial);
  return (submission?.entries ?? [])
    .filter(({ path }) => isNamedForKeys(basename(path)) && !PACKAGE_FOLDER.test(path))
    .slice(0, MOST_KEY_FILES)
    .flatMap(({ path }) => {
      const text = decodeText(readOfApp(trial, submission?.folder ?? trial, path, LARGEST_KEY_FILE)?.bytes);
      return text.match(/[\w+-]{12,}/g) ?? [];
    })
    .filter((value) => /\d/.test(value) && /[a-z]/i.test(value) && !NO_KEY.test(value))
    .map((value) => ({ name: "key", value }));
}

/** A seal that was edited may name any path, and a file may have become a link to one, such as the trial's manifest. */
function readOfApp(trial: string, app: string, path: string, most: number): ReturnType<typeof readOwnFile> {
  const file = join(app, path);
  return isOwnFile(trial, file) ? readOwnFile(app, file, most) : undefined;
}

function fileOfPatch(part: string): ChangedFile[] {
  if (part === "") return [];
  const binary = part.indexOf("\nGIT binary patch\n");
  // For a file on one side only, git names that side twice, and the parser wants one of each.
  const text = (binary === -1 ? part : part.slice(0, binary + 1)).replace(
    /^diff --git ([ab])\/(.+) \1\/\2\n/,
    "diff --git a/$2 b/$2\n",
  );
  const [parsed] = orElse(() => parsePatch(text), []);
  const name = parsed?.isDelete ? parsed.oldFileName : parsed?.newFileName;
  const bare: ChangedFile = {
    path: name?.replace(/^[ab]\//, "") ?? "(a damaged part of the patch)",
    change: parsed?.isCreate ? "added" : parsed?.isDelete ? "removed" : "changed",
    ...{ added: 0, removed: 0, hunks: [] },
  };
  if (!parsed) return [{ ...bare, without: "unreadable" }];
  if (/^(?:\w+ file mode|index \S+) 120000$/m.test(part)) return [{ ...bare, without: "link" }];
  if (LOCK_FILE.test(basename(bare.path))) return [{ ...bare, without: "lock" }];
  if (binary !== -1) return [{ ...bare, without: "binary" }];
  const hunks = parsed.hunks.map(({ oldStart, newStart, lines }) => ({
    ...{ oldStart, newStart },
    lines: lines.filter((line) => !line.startsWith("\\")),
  }));
  return [withHunks(bare, hunks)];
}

function withHunks(file: ChangedFile, hunks: Hunk[]): ChangedFile {
  const lines = hunks.flatMap((hunk) => hunk.lines);
  const marked = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  const counted = { ...file, added: marked("+"), removed: marked("-") };
  return holdsKeys(basename(file.path), lines.join("\n"))
    ? { ...counted, without: "keys" }
    : { ...counted, hunks };
}

/** Where one key is seen, there may be others that nothing gives away. */
function holdsKeys(name: string, text: string): boolean {
  if (isNamedForKeys(name) || text.includes("PRIVATE KEY-----")) return true;
  return (
    DATA_FILE.test(name) &&
    (ANY_FILE_MASK.test(text) ||
      text.search(SANDBOX_SECRET) !== -1 ||
      holdsKnown(text) ||
      issuedKeysIn(text).length > 0)
  );
}

function isNamedForKeys(name: string): boolean {
  return isKeyFile(name) || (DATA_FILE.test(name) && NAMED_FOR_KEYS.test(name));
}
