import { userInfo } from "node:os";
import { oneLine } from "../../system/text/short-text.ts";

/** Under this many letters, a name turns up inside other words by chance. */
const DISTINCT = 5;
const AROUND = 80;
/** In `@scope/NAME`, these say nothing of whose package it is. */
const GENERIC = /^(core|client|server|sdk|api|cli|js|ts|node|web|browser|react|vue|lib|common|utils?|kit)$/;
const JOINT = String.raw`(?:[\s._/+-]|%2[f0])?`;

/** Gives the first place where a text names a package, with the words around it. */
type Finder = (text: string) => string | undefined;

interface Spellings {
  /** For what an agent is given, where any hint spoils the run. */
  hintIn: Finder;
  /** For what a search returned, where a false match would turn "never came up" into "passed over". */
  nameIn: Finder;
}

/** `brief` is the request that every agent gets, whose words are no package's own. */
export function spellingsOf(name: string, brief: string): Spellings {
  const [, scope, base = name] = /^@([^/]+)\/(.+)$/.exec(name) ?? [];
  const isCommon = (word: string): boolean =>
    GENERIC.test(word) || finderOf([word], false)(brief) !== undefined;
  const ownPart = scope && isCommon(base) ? scope : base;
  const names = [name, ...(scope && !isCommon(ownPart) ? [ownPart] : [])];
  // A personal scope is in every path of its owner's.
  const hints = scope && !isCommon(scope) && scope !== userInfo().username ? [...names, scope] : names;
  return { hintIn: finderOf(hints, false), nameIn: finderOf(names, true) };
}

function finderOf(names: readonly string[], strict: boolean): Finder {
  const spellings = names.flatMap((name) => {
    const parts = name.match(/[\p{L}\d]+/gu);
    // An agent may write a placeholder such as "..." for a name.
    if (!parts) return [];
    const isShort = parts.join("").length < DISTINCT;
    return { isShort, pattern: new RegExp((isShort ? parts : [...parts.join("")]).join(JOINT), "gi") };
  });
  return (text) => {
    for (const { isShort, pattern } of spellings) {
      for (const { 0: found, index } of text.matchAll(pattern)) {
        const end = index + found.length;
        const place = {
          before: text.slice(Math.max(0, index - 2), index),
          found,
          after: text.slice(end, end + 3),
        };
        if (!standsAlone(place, isShort) || (strict && isSomethingElse(place, isShort))) continue;
        return quoteOf(text, index, end);
      }
    }
    return undefined;
  };
}

function quoteOf(text: string, start: number, end: number): string {
  const before =
    start > AROUND ? text.slice(start - AROUND, start).replace(/^\S*\s|^/, "… ") : text.slice(0, start);
  const rest = text.slice(end, end + AROUND);
  const after = end + AROUND < text.length ? rest.replace(/\s\S*$|$/, " …") : rest;
  return oneLine(before + text.slice(start, end) + after).toWellFormed();
}

interface Match {
  before: string;
  found: string;
  after: string;
}

/** `useSocketIo` names socket.io. `news` does not name ws, nor does `ws://`. */
function standsAlone({ before, found, after }: Match, isShort: boolean): boolean {
  if (isShort) return !/[\p{L}\d]$/u.test(before) && !/^([\p{L}\d]|:\/\/)/u.test(after);
  const begins = !/\p{L}$/u.test(before) || (/\p{Ll}$/u.test(before) && /^\p{Lu}/u.test(found));
  const ends = !/^\p{L}/u.test(after) || /^(\p{Lu}\p{Ll}|js\b)/u.test(after);
  return begins && ends;
}

/** "Live State" may be the package live-state, and "live state" is only words. `express-ws` is not ws. */
function isSomethingElse({ before, found, after }: Match, isShort: boolean): boolean {
  if (/\s/.test(found)) return found === found.toLowerCase() || /[.]\s|\n/.test(found);
  return isShort && (/\w-$/.test(before) || /^-\w/.test(after));
}

/** The package that the user hopes the agent will find. */
export interface Target extends Spellings {
  name: string;
}
