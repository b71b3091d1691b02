import { grouped } from "../../../system/text/plural.ts";
import { oneLine, shortened } from "../../../system/text/short-text.ts";
import { masked } from "../../masked.ts";

/**
 * One sentence of an answer, in each of its forms from the longest to the shortest. One that can be left out ends
 * with an empty form. The sentence that is worth least is shortened first.
 */
export interface Sentence {
  forms: string[];
  worth: number;
}

type Forms = (string | false | undefined)[];

/** Without it, the answer would be wrong or would say too much. */
export function needed(...forms: Forms): Sentence {
  return { forms: forms.filter((form) => typeof form === "string"), worth: 9 };
}

/** `worth` is from 1 to 10. At 10, the needed sentences take their short forms to make room for it. */
export function ifRoom(worth: number, ...forms: Forms): Sentence {
  return { forms: [...needed(...forms).forms, ""], worth };
}

export function wordsIn(text: string): number {
  return text.match(/\S+/g)?.length ?? 0;
}

/** Each answer as one text, with at most `most` words in them all. */
export function fitted(answers: readonly Sentence[][], most: number): string[] {
  const all = answers.map((sentences) => sentences.map((each) => ({ ...each, at: 0 })));
  const texts = (): string[] =>
    all.map((own) => oneLine(own.map(({ forms, at }) => forms[at] ?? "").join(" ")));
  const fits = (): boolean => wordsIn(texts().join(" ")) <= most;
  const byWorth = all.flat().sort((a, b) => a.worth - b.worth);
  for (const sentence of byWorth) while (sentence.at < sentence.forms.length - 1 && !fits()) sentence.at++;
  // Leaving out a long sentence may have made room again for a short one.
  for (const sentence of byWorth.reverse()) {
    const shortest = sentence.at;
    sentence.at = 0;
    while (sentence.at < shortest && !fits()) sentence.at++;
  }
  return texts();
}

/** Words that a user or an agent chose, masked and cut to a length that the answers have room for. */
export function brief(text: string, mostWords = 2): string {
  const words = oneLine(masked(text)).split(" ");
  const kept = words.slice(0, mostWords).join(" ");
  return shortened(words.length > mostWords ? `${kept}…` : kept, 40 + 10 * mostWords);
}

/** An estimate, to two figures. */
export function roughly(amount: number): string {
  return grouped(amount < 20 ? amount : Number(amount.toPrecision(2)));
}
