import { basename } from "node:path/posix";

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

/** A pattern for a file's name in prose or code, with or without its folders. */
export function mentionOf(path: string): string {
  return String.raw`(?<![\w.-])(?:[\w./-]{0,200}/)?${RegExp.escape(basename(path))}(?![\w-]|\.\w)`;
}

/** Whether a script names a file, as an import may: without its ending. */
export function refersTo(text: string, path: string): boolean {
  const stem = basename(path).replace(CODE, "");
  if (!text.includes(stem)) return false;
  const word = RegExp.escape(stem);
  return new RegExp(
    String.raw`${mentionOf(path)}|/${word}["']|^\s*(from|import) [\w.]*\b${word}\b`,
    "m",
  ).test(text);
}
