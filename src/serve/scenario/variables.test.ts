import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { holds } from "../../../test/support/seeded.ts";
import { variablesIn } from "./variables.ts";

const names = fc.stringMatching(/^[A-Za-z]\w{0,8}$/);

test("lines give the same variables however they are quoted, ended and mixed with chatter", () => {
  const styles = fc.record({
    start: fc.constantFrom("", "  ", "export "),
    quote: fc.constantFrom('"', "'"),
    end: fc.constantFrom("\n", "\r\n"),
    chatter: fc.constantFrom("", "> acme@1.0.0 setup", "Made it's account, with id=7"),
  });
  const values = fc.string({ unit: fc.constantFrom(..."aB1 =#$\\é\n") });
  return holds(fc.dictionary(names, values), styles, (variables, { start, quote, end, chatter }) => {
    const lines = Object.entries(variables).map(([name, value]) => {
      const written = /^\s|\s$|\n/.test(value) ? quote + value + quote : value;
      return `${chatter}\n${start}${name}=${written}\n`;
    });
    expect(variablesIn(lines.join("").replaceAll("\n", end))).toEqual({ ...variables });
  });
});

test("a JSON object gives its text as it is, and an id of any length digit for digit", () =>
  holds(fc.string({ unit: "grapheme" }), fc.bigInt(), (text, id) => {
    fc.pre(!text.includes("\0"));
    const printed = `{"text": ${JSON.stringify(text)}, "id": ${id}, "inner": {"a": 1}, "none": null}\r\n`;
    expect(variablesIn(printed)).toEqual({ text, id: String(id) });
  }));
