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
  const all = answers.map((sentences) => sentences.map((each) => ({ ...each, forms: [...each.forms] })));
  const texts = (): string[] => all.map((own) => oneLine(own.map(({ forms }) => forms[0] ?? "").join(" ")));
  for (const { forms } of all.flat().sort((a, b) => a.worth - b.worth))
    while (forms.length > 1 && wordsIn(texts().join(" ")) > most) forms.shift();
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
