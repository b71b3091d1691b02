import type { Invoice } from "../schemas.ts";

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
export function saysStatus(row: string, status: Invoice["lines"][number]["match_status"]): boolean {
  if (status === "matched") return saysMatched(row);
  const [own, other] = status === "price_variance" ? [PRICE, QUANTITY] : [QUANTITY, PRICE];
  const namesOther =
    new RegExp(`(${other.source})\\w*[ _](varian|differ|mismatch)`, "i").test(row) && !own.test(row);
  return saysVariance(row) && !namesOther;
}

function plain(row: string): string {
  return row
    .replace(LABEL, " ")
    .replace(NO_VARIANCE, " matched ")
    .replace(NO_MATCH, " variance ")
    .replaceAll("_", " ");
}
