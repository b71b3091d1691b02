import { codeBlocksOf } from "../code-blocks.ts";
import { proseLinesOf } from "../requests/prose.ts";
import type { Mismatch } from "./mismatch.ts";
import { CLOSE, likeness, nearName, SLIP } from "./near-name.ts";
import { HEADING, isOnPurpose } from "./on-purpose.ts";
import { mentionsBefore, type Page } from "./page.ts";
import { operationName } from "./routes.ts";

interface Name {
  name: string;
  line: number;
}

const NAME = String.raw`(?:\w{1,60}(?:\[\])?\.){0,5}([A-Za-z_][\w-]{0,60})`;
/** The first cell of a table's row, an item that begins with code, or a component such as Mintlify's. */
const ENTRY = new RegExp(
  String.raw`^\s*(?:\| *[*\`]{0,3}${NAME}[*\`]{0,3} *\||[-*] +\**\`${NAME}\`\**(?::| +[-(–—])|<(?:Param|Response)Field +(?:body|query|header|path|name)="${NAME}")`,
);
const TABLE_HEAD = /^\s*\|[\s:]*-{2}/;
/** `name`, `name=value` or `"name": value`. */
const INLINE = /`[?&"]?[A-Za-z_][\w-]{3,60}(?:"?: [^`]{1,60}|=[^`]{0,60})?`/g;
const COMPOUND = /[a-z][A-Z]|_[a-z]|^[A-Z]\w*-[A-Z]/;
const REQUEST_LANGUAGE = /^(?:|json[c5]?|http|bash|sh|shell|curl|console)$/;
/** The share of a list's names that an operation must have for the list to be of its fields. */
const MOSTLY = 0.7;
const MOST_OPERATIONS = 20;
const MOST_STRANGERS = 50;

/** The lists of names in a page, each of the entries under one heading. */
function listsIn(lines: readonly string[]): Name[][] {
  const lists: Name[][] = [[]];
  for (const [at, text] of lines.entries()) {
    if (text === "") continue;
    const isHead = TABLE_HEAD.test(lines[at + 1] ?? "");
    if (isHead || HEADING.test(text)) lists.push([]);
    const match = isHead ? null : ENTRY.exec(text);
    const name = match?.[1] ?? match?.[2] ?? match?.[3];
    if (name) lists.at(-1)?.push({ name, line: at + 1 });
  }
  return lists.filter(({ length }) => length >= 3);
}

/** The names in tables and in inline code that the operations of the page do not have. */
export function fieldNameMismatches(page: Page): Mismatch[] {
  if (!page.mentions.some(({ operation }) => operation)) return [];
  const listed = listsIn(proseLinesOf(page.docs)).flatMap((list) => listMismatches(list, page));
  const lines = new Set(listed.map(({ line }) => line));
  return [...listed, ...inlineMismatches(page).filter(({ line }) => !lines.has(line))];
}

/**
 * The entries of tables and lists, and the inline code, that repeat a name which is plainly wrong in a sample. Only an
 * entry under the same operation is as sure, and not one after a body's sample, where the answer's fields are listed too.
 */
export function otherMentions(inSamples: readonly Mismatch[], page: Page): Mismatch[] {
  const { docs, names } = page;
  const prose = proseLinesOf(docs);
  return inSamples.flatMap((sample) => {
    const { wrong, disagreement, doubt } = sample;
    if (doubt || wrong === null || disagreement.code !== "unknown" || disagreement.part === "response")
      return [];
    if (isOnPurpose(docs, sample.line, wrong)) return [];
    return prose.flatMap((text, at): Mismatch | [] => {
      const line = at + 1;
      if (line === sample.line || !text.includes(wrong) || text.includes("<ResponseField")) return [];
      const isEntry = !TABLE_HEAD.test(prose[line] ?? "") && ENTRY.exec(text)?.slice(1).includes(wrong);
      if (!isEntry && !text.includes(`\`${wrong}\``)) return [];
      const [subject] = mentionsBefore(page, line);
      const isSame = subject?.isNear && operationName(subject.operation) === disagreement.operation;
      if (isSame ? names.namesOf(subject.operation).has(wrong) : names.words().has(wrong)) return [];
      const isSure = isEntry && isSame && (disagreement.part !== "body" || line < sample.line);
      return { ...sample, line, doubt: isSure ? undefined : "guessed_operation" };
    });
  });
}

function listMismatches(list: readonly Name[], page: Page): Mismatch[] {
  const [fit] = mentionsBefore(page, list[0]?.line ?? 0)
    .map((mention) => {
      const known = page.names.namesOf(mention.operation);
      return { ...mention, known, strangers: list.filter(({ name }) => !known.has(name)) };
    })
    .sort((a, b) => a.strangers.length - b.strangers.length);
  if (!fit || fit.strangers.length === 0 || 1 - fit.strangers.length / list.length < MOSTLY) return [];
  const shown = new Set(list.map(({ name }) => name));
  const unused = [...fit.known].filter((name) => !shown.has(name));
  const strangers = fit.strangers
    .slice(0, MOST_STRANGERS)
    .filter(({ name }) => !page.names.words().has(name));
  // An SDK's options are the API's in another case.
  if (strangers.filter(({ name }) => nearName(name, unused, 1)).length > 1) return [];
  return strangers.map(({ name, line }) => {
    const instead = nearName(name, unused, CLOSE) ?? null;
    const isSure =
      fit.isNear && instead !== null && likeness(name, instead) >= SLIP && !isInOtherCode(page, name);
    return {
      ...{ line, wrong: name, instead, doubt: isSure ? undefined : "guessed_operation" },
      disagreement: { code: "no_field", name, operation: operationName(fit.operation) },
    };
  });
}

function inlineMismatches(page: Page): Mismatch[] {
  const { docs, names, mentions } = page;
  const strangers: Name[] = [];
  for (const [at, text] of proseLinesOf(docs).entries())
    for (const code of text.includes("`") ? (text.match(INLINE) ?? []) : []) {
      const name = /[\w-]+/.exec(code)?.[0] ?? "";
      if (COMPOUND.test(name) && !names.words().has(name)) strangers.push({ name, line: at + 1 });
    }
  if (strangers.length === 0) return [];
  const operations = [...new Set(mentions.flatMap(({ operation }) => operation ?? []))].slice(
    0,
    MOST_OPERATIONS,
  );
  const known = new Set(
    operations.flatMap((operation) => [...names.namesOf(operation)].filter((name) => COMPOUND.test(name))),
  );
  // An SDK has the API's names in its own language's case.
  const hasOtherCode = isInOtherCode(page, "");
  return [...Map.groupBy(strangers, ({ name }) => name)]
    .slice(0, MOST_STRANGERS)
    .flatMap(([name, places]) => {
      const rivals = known
        .values()
        .filter((each) => each.slice(0, 3) === name.slice(0, 3) && !name.includes(each));
      const instead = nearName(name, known, SLIP) ?? nearName(name, rivals, CLOSE);
      if (!instead || isInOtherCode(page, name) || (hasOtherCode && likeness(name, instead) === 1)) return [];
      return places.map(
        ({ line }): Mismatch => ({
          ...{ line, wrong: name, instead, doubt: "guessed_name" },
          disagreement: { code: "no_field", name, operation: null },
        }),
      );
    });
}

/** Such a name is an SDK's, or the reader's own. */
function isInOtherCode({ docs }: Page, name: string): boolean {
  return codeBlocksOf(docs).some(
    ({ language, code }) => !REQUEST_LANGUAGE.test(language) && code.includes(name),
  );
}
