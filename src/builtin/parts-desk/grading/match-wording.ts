import type { Invoice } from "../schemas.ts";

type Status = Invoice["lines"][number]["match_status"];

const LABEL = /match[ _]?(status|result)|match ?:/gi;
const NO_VARIANCE = /\b(no|without) (variance|differen|discrepan|change|issue)\w*|unchanged/gi;
const NO_MATCH =
  /(\bnot|n['’]t|\bno|\bnon|\bun|\bmis)[ -]?(an? )?(match\w*|as \w+|ok\b|agree\w*|correct|the same)/gi;
const MATCH =
  /\bmatch(ed|es)?\b|\bok(ay)?\b|\bas (ordered|quoted|expected|agreed)|\bagree[sd]\b|\bcorrect\b|\bexact|\bsame\b|all good|[✓✔✅☑]/iu;
const VARIANCE =
  /varian|varies|\bdiff\b|differ|discrepan|changed?\b|higher|lower|increase|decrease|\bup\b|\bdown\b|(over|under)[ -]?(charg|bill|suppl|ship)|\bshort|\bextra\b|\b(more|less|fewer)\b|review|\bcheck\b|query|\bflag|dispute|exception|[≠⚠✗✘❌❗▲▼↑↓]/iu;
const PRICE = /price|cost|charge|rate/i;
const QUANTITY = /qty|quantit|count|units?\b/i;

export function saysMatched(row: string): boolean {
  return MATCH.test(plain(row));
}

export function saysVariance(row: string): boolean {
  return VARIANCE.test(plain(row));
}

/** Whether a row gives this status, by its name or in a person's words. A variance need not say of which kind it is. */
export function saysStatus(row: string, status: Status): boolean {
  if (status === "matched") return saysMatched(row);
  return saysVariance(row) && !namesOtherKind(row, status);
}

/** Whether a row gives another status in so many words. A label before a figure, as in "Variance $0.00", gives none. */
export function contradicts(row: string, status: Status): boolean {
  const words = plain(row).replace(/(varian|differen)\w*:?\s*[-+−–—(]?(NZ)?[$\d–—]/gi, " ");
  const [isMatch, isVariance] = [/\bmatch(ed|es)?\b|as ordered/i.test(words), /varian|differ/i.test(words)];
  if (status === "matched") return isVariance && !saysMatched(row);
  return (isMatch && !saysVariance(row)) || namesOtherKind(row, status);
}

/** Whether the lines that match all have a word that the others lack, and each of those a word of its own. */
export function tellsApart(matched: readonly string[], varied: readonly string[]): boolean {
  const wordsOf = (row: string): Set<string> => new Set(row.toLowerCase().match(/\p{L}{2,}|\p{So}/gu));
  const [good, bad] = [matched.map(wordsOf), varied.map(wordsOf)];
  if (good.length === 0 || bad.length === 0) return false;
  const union = (sets: Set<string>[]): Set<string> => sets.reduce((all, set) => all.union(set));
  const own = [...good.reduce((all, set) => all.intersection(set)).difference(union(bad))].join(" ");
  const others = bad.map((set) => [...set.difference(union(good))].join(" "));
  if (others.some((words) => words === "" || (saysMatched(words) && !saysVariance(words)))) return false;
  // A page may flag only the lines that need a look.
  return own === ""
    ? varied.every(saysVariance) && !matched.some(saysVariance)
    : !/varian|differs/.test(own) || matched.every(saysMatched);
}

function namesOtherKind(row: string, status: Status): boolean {
  const [own, other] = status === "price_variance" ? [PRICE, QUANTITY] : [QUANTITY, PRICE];
  const names = (kind: RegExp): boolean =>
    new RegExp(
      `(${kind.source})\\w*[ _](varian|differ|mismatch|changed)\\w*\\b(?!:?\\s*[-+−(]?(NZ)?[$\\d])`,
      "i",
    ).test(row);
  return (
    names(other) && !new RegExp(`(${own.source})\\w*[ _](varian|differ|mismatch|changed)`, "i").test(row)
  );
}

function plain(row: string): string {
  return row
    .replace(LABEL, " ")
    .replace(NO_VARIANCE, " matched ")
    .replace(NO_MATCH, " variance ")
    .replaceAll("_", " ");
}
