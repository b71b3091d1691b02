import { expect, test } from "bun:test";
import { seededRandom } from "../statistics/random.ts";
import { phraseFinder } from "./phrase-finder.ts";

const lettersOf = (text: string): string =>
  text.toLowerCase().replace(/[^a-z\d\u00c0-\u1fff\u3040-\ud7ff]+/g, "");

test("finds what a search for each phrase's letters finds", () => {
  const random = seededRandom();
  const alphabet = [..."aaabbAB1 -\nÉéİΣ\u212a鍵😀"];
  const text = (most: number): string =>
    Array.from({ length: random() * most }, () => alphabet[Math.floor(random() * alphabet.length)]).join("");
  let found = 0;
  for (let round = 0; round < 300; round++) {
    const phrases = Array.from({ length: 6 }, () => "abab".slice(0, round % 5) + text(5));
    const find = phraseFinder(phrases);
    for (const texts of [[text(400), text(40).replace(/[^\0-\x7f]/g, "")], [text(20)]]) {
      const expected = phrases.filter((each) =>
        texts.some((one) => lettersOf(one).includes(lettersOf(each))),
      );
      expect(find(texts)).toEqual(expected);
      found += expected.length;
    }
  }
  expect(found).toBeWithin(500, 3000);
});
