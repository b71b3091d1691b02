import type { DocsText } from "../../record/formats/docs-text.ts";
import { codeBlocksOf } from "../code-blocks.ts";
import type { DocRequest } from "../requests/doc-request.ts";
import { proseLinesOf } from "../requests/prose.ts";
import type { Mismatch } from "./mismatch.ts";
import { wordsIn } from "./near-name.ts";
import { HEADING, introductionOf } from "./on-purpose.ts";
import { pathOf, type Route, type RouteNode } from "./routes.ts";

const FILLER = /^(?:an?|the|your|to|how|\d+)$/;
const READS = /^(?:get|list|read|fetch|retrieve|search|find|count|query|show|info)$/;
const WRITES = /^(?:set|put|post|add|create|update|write|send|move|cancel|delete|remove)$/;

/** Advice that changes this changes what a sample does, so it is never given on a guess. */
export function effectOf(verb: string): "reads" | "writes" | "deletes" {
  return verb === "DELETE" ? "deletes" : verb.startsWith("P") ? "writes" : "reads";
}

/** Whether two names of operations that are spelled alike, as `orders.get` and `orders.set` are, read and write. */
export function areOpposed(a: string, b: string): boolean {
  const only = (name: string, other: string): string[] =>
    wordsIn(name).filter((word) => !wordsIn(other).includes(word));
  const differing = [...only(a, b), ...only(b, a)];
  return [READS, WRITES].every((kind) => differing.some((word) => kind.test(word)));
}

/** For a verb that a path does not take. `routes` have that path, and `nodes` are where it ends. */
export function verbMismatch(
  docs: DocsText,
  { verbLine, line, body }: DocRequest,
  verb: string,
  routes: readonly Route[],
  nodes: readonly RouteNode[],
): Mismatch {
  const [path = ""] = routes.map(pathOf);
  const own = routes.filter((route) => pathOf(route) === path);
  const verbs = [...new Set(own.map((route) => route.operation.verb))];
  const writes = verbs.filter((each) => effectOf(each) === "writes");
  const isUpdate = [verb, ...writes].every((each) => each === "PUT" || each === "PATCH");
  const named = namedBy(passageOf(docs, line), own, nodes);
  const likely = writes.length > 0 && (body || isUpdate) ? writes : verbs;
  const [only, other] = named ? (own.includes(named) ? [named.operation.verb] : []) : likely;
  const instead = only && !other && effectOf(only) === effectOf(verb) ? only : null;
  return {
    line: verbLine ?? line,
    wrong: verbLine === null ? null : verb,
    instead,
    disagreement: { code: "no_verb", verb, path, verbs },
    hint: named && !instead ? { code: "named", name: `${named.operation.verb} ${pathOf(named)}` } : undefined,
  };
}

/** The words of the heading over a line, and of the sentence that holds or introduces it. */
function passageOf(docs: DocsText, line: number): string[][] {
  const prose = proseLinesOf(docs);
  const heading = prose.findLast((text, at) => at < line && HEADING.test(text)) ?? "";
  const block = codeBlocksOf(docs).findLast((each) => each.line <= line);
  const sentences =
    prose[line - 1] || !block ? [prose[line - 1] ?? ""] : introductionOf(docs, block.line - 1);
  return [heading, ...sentences].map((text) => tellingWords(text.replace(/`[^`]*`/g, "")));
}

function tellingWords(text: string): string[] {
  return wordsIn(text).filter((word) => !FILLER.test(word));
}

/** The one operation at a path, or a step below it, whose summary or id a passage repeats, or whose action begins it. */
function namedBy(
  passage: readonly string[][],
  own: readonly Route[],
  nodes: readonly RouteNode[],
): Route | undefined {
  const below = nodes.flatMap(({ fixed }) => [...fixed.values()].flatMap(({ routes }) => routes));
  const named = [...own, ...below].filter((route) => {
    const titles = [route.operation.summary, route.operation.id].map(tellingWords);
    // A step in the plural is a list of things, and no action.
    const step = own.includes(route) ? "" : (route.steps.at(-1) ?? "");
    const [action] = /[^s]s$/.test(step) ? [] : wordsIn(step);
    return passage.some(
      (words) =>
        (action !== undefined && action.length > 2 && words[0]?.startsWith(action.replace(/e$/, ""))) ||
        titles.some((title) => title.length > 1 && title.every((word) => words.includes(word))),
    );
  });
  return new Set(named.map(({ operation }) => operation)).size === 1 ? named[0] : undefined;
}
