import { expect, test } from "bun:test";
import { lostText } from "./losses.ts";

const lost = (text, served) =>
  lostText([{ source: "a.md", text }], served).map(({ line, target }) => `${line} ${target}`);

test.each([
  ["another layout", "Send the Key.\n\nOnce", "**once** | send | the key", []],
  ["a dropped line", "Send it.\nOnly once.", "Send it.", ["2 Only once"]],
  ["words that ran together", "Send the key", "Send thekey", ["1 the key"]],
  ["a sample whose words stand elsewhere", "Call pay now.\n\nx\n\npay()", "Call pay now. x", ["5 pay"]],
  ["two runs of lines", "a\nb\n\nc\n\nd", "c", ["1 a b", "6 d"]],
  ["accents in either form", "Café".normalize("NFD"), "café", []],
])("%s", (_name, text, served, expected) => {
  expect(lost(text, served)).toEqual(expected);
});
