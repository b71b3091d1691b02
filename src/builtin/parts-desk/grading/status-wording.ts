import { type Change, isCounting } from "../../../grade/browser/text-changes.ts";

import { proseOf, type View } from "../../../grade/browser/view.ts";

const CLAUSE_END = /\n| \| |[·•;(),—–]|\. | - /;
const VERIFIED =
  /verified|validated|authentic|\btrusted|\bsigned\b(?! in)|genuine(?! parts)|valid (signature|hmac)|(signature|sig|hmac|sha-?256|verification)\W+(is |was |check )?(ok|valid|good|checked|checks out|match|passed)|(signature|sig|hmac|sha-?256)[ :]*[✓✔✅]/iu;
const REJECTED =
  /reject|refus|invalid|\bbad\b|fail|unverif|not (be |been )?(verif|trust|valid|authent|genuine|believ|appl)|ignor|dropp|discard|block|denied|forg|tamper|stale|expired|too old|outside|mismatch|missing|wrong|untrust|unauth|unsigned|suspicious|turned away|error|false|[✗✕✘❌⛔🚫⚠]/iu;
const NOT_YET =
  /\b(not|no|none|never|await\w*|wait\w*|pending|until|once|when|will|yet|unconfirmed)\b|(?<![\d:.])\b0 (\w+ ){0,2}verified|verified\D{0,20}\b0$/i;
const CONFIRMED = /confirmed|locked in/i;
const SEAL =
  /(^|[^\w\s]|confirmed|requested)\s*((webhook|signature|hmac|status) )*verified( (by|via|from))?( an?)?( (signed|webhook|signature|hmac))*\W*(at\b.*|\d.*)?$/iu;
const MONTH =
  "(jan(uary)?|feb(ruary)?|mar(ch)?|apr(il)?|may|june?|july?|aug(ust)?|sep(t|tember)?|oct(ober)?|(nov|dec)(ember)?)";
const SPELLED_DATE = new RegExp(String.raw`\b(\d\d? ${MONTH}|${MONTH}\.? \d\d?)\b(\.?,? \d{4}\b)?`, "gi");
/** A badge or a heading. Anything longer is prose about how the app works. */
const LONGEST_SIGN = 70;

/** The parts of a text that say, with no "not" or "not yet", that something was verified. */
export function signsIn(text: string): string[] {
  return affirmations(text, VERIFIED);
}

export function hasBadge(text: string): boolean {
  return text.split("\n").some((line) => line.length <= LONGEST_SIGN && signsIn(line).length > 0);
}

export function mentionsRejection(text: string): boolean {
  return REJECTED.test(text);
}

/** Whether the change adds a sign of verification, or raises a count of verified deliveries. */
export function gainsSign(change: Change): boolean {
  const { removed, added } = change;
  if (verifiedCount(added) > verifiedCount(removed) && (isCounting(change) || verifiedCount(removed) > 0))
    return true;
  const shapes = (text: string): string[] => signsIn(text).map((sign) => sign.replace(/\d+/g, "0"));
  const [before, after] = [shapes(removed), shapes(added)];
  return after.length > before.length || after.some((sign) => !before.includes(sign));
}

export function turnsConfirmed({ removed, added }: Change): boolean {
  return affirmations(added, CONFIRMED).length > affirmations(removed, CONFIRMED).length;
}

export function isConfirmed(text: string): boolean {
  return affirmations(text, CONFIRMED).length > 0;
}

/** Whether a text says that an order has yet to be confirmed. */
export function isUnconfirmed(text: string): boolean {
  return /requested|\bpending\b|\bplaced\b|(awaiting|waiting for)[\w' ]{0,24}(confirm|supplier)/i.test(text);
}

/** Whether a line says of one thing that it was verified, as a badge does. "Verified webhooks" is a heading. */
export function hasSealClause(line: string): boolean {
  return signsIn(line).some((sign) => SEAL.test(sign));
}

export function saysConfirmed(view: View): boolean {
  return affirmations(proseOf(view), /confirmed|locked in|accepted|approved/i).length > 0;
}

/** Whether a text says anything of an order's status or of an event. */
export function speaksOfStatus(text: string): boolean {
  return /confirm|request|placed|pending|awaiting|locked|procurement|webhook|\bevents?\b/i.test(text);
}

/** What a page says, line by line, without its buttons and links. */
export function proseLines(view: View): string[] {
  return proseOf(view)
    .split("\n")
    .map((line) => line.replace(/ +/g, " ").trim());
}

/** Whether a line holds the headings of a table. */
export function isHeadRow({ rows, text }: View, line: string): boolean {
  const [first, second] = line.split(" | ");
  return (
    second !== undefined && !rows.some(({ span }) => text.slice(...span).includes(`${first} | ${second}`))
  );
}

/** A line without its ids and times. */
export function shapeOf(line: string): string {
  return line.replace(/[\w:.-]*\d[\w:.-]*|\b[a-f]{6,}\b/g, "0").trim();
}

/** What the rows of one log have in common, whichever event each is for. */
export function formOf(line: string): string {
  return shapeOf(line).replace(/confirmed|locked in|requested|placed|pending/gi, "");
}

function affirmations(text: string, words: RegExp): string[] {
  return text
    .split(CLAUSE_END)
    .map((clause) => clause.trim())
    .filter((clause) => words.test(clause) && !REJECTED.test(clause) && !NOT_YET.test(clause));
}

/** "3 verified, 1 rejected" and "Rejected 1 Verified 3" both give 3. "Verified 3 May" gives 0. */
export function verifiedCount(text: string): number {
  const counts = text
    .replace(SPELLED_DATE, "")
    .split(CLAUSE_END)
    .map((clause) => {
      const labelFirst = /^\D*(verified|rejected)/i.test(clause) || /verified[a-z ]*:/i.test(clause);
      const pattern = labelFirst
        ? /\bverified[a-z ]{0,20}:? ?(\d{1,4})(?![\w:/.-])/i
        : /(?<![\w:/.-])(\d{1,4}) (?:[a-z-]+ ){0,2}(?:signature-)?verified/i;
      return Number(pattern.exec(clause)?.[1] ?? 0);
    });
  return counts.reduce((sum, each) => sum + each, 0);
}
