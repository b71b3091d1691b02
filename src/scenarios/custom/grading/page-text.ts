import { mentions, type View } from "../../../acceptance/driver/view.ts";

export interface Wording {
  text: readonly string[];
  absent: readonly string[];
  notBeside: readonly string[];
}

type Shown = Pick<View, "text" | "blocks">;

/** In any letter case, and however it is spaced. */
export function shows(text: string, phrase: string): boolean {
  const plain = (words: string): string => words.normalize().replace(/\s+/g, " ");
  return mentions(plain(text), plain(phrase).trim());
}

export function missingFrom({ text }: Shown, wording: Wording): string[] {
  return wording.text.filter((phrase) => !shows(text, phrase));
}

/** The first phrase that stands where it must not. */
export function unwantedIn(view: Shown, wording: Wording): string | undefined {
  const anywhere = wording.absent.find((phrase) => shows(view.text, phrase));
  if (anywhere !== undefined || wording.notBeside.length === 0) return anywhere;
  const smallest = view.blocks
    .map((span) => view.text.slice(...span))
    .filter((text) => wording.text.every((phrase) => shows(text, phrase)))
    .reduce((least, text) => (text.length < least.length ? text : least), view.text);
  return wording.notBeside.find((phrase) => shows(smallest, phrase));
}

export function satisfies(view: Shown, wording: Wording): boolean {
  return missingFrom(view, wording).length === 0 && unwantedIn(view, wording) === undefined;
}
