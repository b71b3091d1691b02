import type { DocsText } from "../../record/formats/docs-text.ts";
import type { Operation } from "../../serve/docs/openapi/spec.ts";
import type { JsonObject } from "../../system/json.ts";
import { proseLinesOf } from "../requests/prose.ts";
import type { KnownNames } from "./known-names.ts";
import { HEADING } from "./on-purpose.ts";

/** A text, and the operations that it names. */
export interface Page {
  docs: DocsText;
  spec: JsonObject;
  names: KnownNames;
  /** In the order of their lines. One with no operation is a request that the file does not describe. */
  mentions: readonly Mention[];
}

export interface Mention {
  line: number;
  lastLine: number;
  operation: Operation | undefined;
  /** A path with no verb, which is more often an aside than the subject. */
  isBare: boolean;
}

/** Headings that part a request from its answer, and do not begin another subject. */
const SAME_SUBJECT =
  /request|respon|example|sample|body|payload|param|argument|result|return|output|success|error|field|\d{3}/i;
const MOST_MENTIONS = 6;
const FARTHEST = 300;

/** The operations last named before a line, the latest first. One `isNear` if no other subject has begun since. */
export function mentionsBefore(
  { docs, mentions }: Page,
  line: number,
): { operation: Operation; isNear: boolean }[] {
  const prose = proseLinesOf(docs);
  let start = line;
  const begins = (text: string): boolean => HEADING.test(text) && !SAME_SUBJECT.test(text);
  while (start > Math.max(1, line - FARTHEST) && !begins(prose[start - 1] ?? "")) start--;

  const found = new Map<Operation, boolean>();
  const end = mentions.findLastIndex((each) => each.line <= line) + 1;
  for (const { operation, lastLine, isBare } of mentions
    .slice(Math.max(0, end - 5 * MOST_MENTIONS), end)
    .reverse()) {
    if (!operation || found.size === MOST_MENTIONS) break;
    found.set(operation, found.get(operation) || (lastLine >= start && !isBare));
  }
  return Array.from(found, ([operation, isNear]) => ({ operation, isNear })).sort(
    (a, b) => Number(b.isNear) - Number(a.isNear),
  );
}
