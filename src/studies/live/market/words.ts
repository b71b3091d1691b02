const SMALL_WORDS = `a about an and any anything are as at be by can could do for from has have i in into is it its last me
  my near of on or our over past show showing some that the their them these they this those to us want was we were what
  where which who whose will with within would`;

/** Words that any market question could hold, so that they narrow nothing. */
const GENERAL_WORDS = `account activity all anywhere best big business buy buyer buying change client company corporation
  customer earth every everything everywhere find firm global globally good grow growing growth industry interest
  interesting international latest lead list look looking market might month need new news opportunity organisation
  organization potential product prospect recent recently sale sector sell selling service signal something thing top
  update world worldwide year`;

const SMALL = new Set(SMALL_WORDS.split(/\s+/));
const GENERAL = new Set(GENERAL_WORDS.split(/\s+/).map(singular));

/** In lower case and without accents. */
export function wordsOf(text: string): string[] {
  const plain = text.normalize("NFKD").replace(/[\u0300-\u036f]/g, "");
  return plain.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
}

/** Every stretch of so many words in a row. */
export function runsOf(words: string[], length: number): string[] {
  return words.slice(length - 1).map((_, at) => words.slice(at, at + length).join(" "));
}

function singular(word: string): string {
  return word.replace(/ies$/, "y").replace(/(?<=ss)es$|(?<=..[^s])s$/, "");
}

export function isSpecific(word: string): boolean {
  return !SMALL.has(word) && !GENERAL.has(singular(word));
}

/** The words that narrow a search, each once and in the singular. */
export function specificWords(text: string): string[] {
  return [...new Set(wordsOf(text).filter(isSpecific).map(singular))];
}

/** Whether the words of `phrase` stand together in `text`. */
export function hasPhrase(text: string, phrase: string): boolean {
  const wanted = wordsOf(phrase).join(" ");
  // Chinese, Japanese and Thai put no space around a word.
  const edge = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u.test(wanted) ? "" : " ";
  return wanted !== "" && ` ${wordsOf(text).join(" ")} `.includes(edge + wanted + edge);
}

export function sentencesOf(text: string): string[] {
  return text
    .split(/(?<=[.!?])(?<!\b(?:Inc|Ltd|Co|Corp|[A-Z])\.)\s+|(?<=。)|\n+/)
    .map((sentence) => sentence.trim())
    .filter(Boolean);
}

export function urlsIn(text: string): string[] {
  return (text.match(/\bhttps?:\/\/(?:[^\s<>"'`()[\]]|\([^\s()]*\))+/gi) ?? []).map((url) =>
    url.replace(/[.,;:!?*_]+$/, ""),
  );
}

export function evidenceIdsIn(text: string): string[] {
  return text.match(/\bev_[\da-z]+\b/g) ?? [];
}
