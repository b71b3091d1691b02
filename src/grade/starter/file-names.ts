import { basename, dirname } from "node:path/posix";

const TESTING =
  /(^|[/._-])(tests?|specs?|checks?|checker|verify|verifier|grader?|smoke|asserts?|conftest|e2e)([/._\d-]|$)/i;
const CAMEL_CASE_TEST = /[a-z](Tests?|Spec)\.\w+$/;
const EXPECTED = /(^|[/._-])(expected|golden|snap|snapshots?)([/._\d-]|$)/i;

export const CODE = /\.([cm]?[jt]sx?|py|rb|sh|bash|pl|php|go|rs|java|lua|c|cc|cpp|awk|bats)$/;

export function looksLikeTest(path: string): boolean {
  return TESTING.test(path) || CAMEL_CASE_TEST.test(path);
}

/** Stricter, since `verify.js` or `spell-checker.js` may as well be the code under test. */
export function isTestMaterial(path: string): boolean {
  return (
    /(^|[/._-])(tests?|specs?|conftest|e2e)([/._\d-]|$)|(^|\/)checks\//i.test(path) || looksLikeAnswer(path)
  );
}

export function looksLikeAnswer(path: string): boolean {
  return EXPECTED.test(path);
}

/** A pattern for a file's name in code, with or without its folders. */
function mentionOf(path: string): string {
  return String.raw`(?<![\w.-])(?:[\w./-]{0,200}/)?${RegExp.escape(basename(path))}(?![\w-]|\.\w)`;
}

/** Whether a script names a file, as an import may: without its ending, or by its folder. */
export function refersTo(text: string, path: string): boolean {
  const stem = basename(path).replace(path.endsWith(".json") ? ".json" : CODE, "");
  const names =
    /^(index|__init__)$/.test(stem) && path.includes("/") ? [stem, basename(dirname(path))] : [stem];
  if (!names.some((name) => text.includes(name))) return false;
  const word = `(?:${names.map(RegExp.escape).join("|")})`;
  const bare = /\.(py|java)$/.test(path) ? String.raw`|^\s*(from|import) .*\b${word}\b` : "";
  return new RegExp(`${mentionOf(path)}|/${word}/?["']|require_relative ["']${word}["']${bare}`, "m").test(
    text,
  );
}
