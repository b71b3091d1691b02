import { expect, test } from "bun:test";
import * as fc from "fast-check";
import { expectedOf, fits, shortfallOf } from "../src/grade/steps/call-matching.ts";
import { holds } from "./support/seeded.ts";

const seen = (fields) => ({
  operation: "x",
  verb: "POST",
  path: "/",
  query: "",
  body: "",
  status: 200,
  ...fields,
});
const expected = (pattern) => expectedOf(pattern, pattern, []);

test("listed calls are met exactly when they succeeded in that order, whatever came between", () => {
  const operations = fc.constantFrom("a", "b", "c");
  const calls = fc.array(fc.record({ operation: operations, status: fc.constantFrom(200, 201, 404) }));
  return holds(fc.array(operations, { maxLength: 4 }), calls, (wanted, made) => {
    const succeeded = made.map(({ operation, status }) => (status < 300 ? operation : "")).join("");
    const shortfall = shortfallOf(wanted.map(expected), made.map(seen));
    expect(shortfall === undefined).toBe(new RegExp(wanted.join(".*")).test(succeeded));
  });
});

test("a field matches by its exact value, whether it is sent as JSON, a form or a query", () => {
  const values = fc.string({ unit: "grapheme" }).filter((value) => value !== "*");
  return holds(values, fc.constantFrom("name", "member.name"), (value, field) => {
    const form = String(new URLSearchParams({ "member[name]": value }));
    const ways = [
      { body: JSON.stringify({ member: [{ name: value }] }) },
      { body: form },
      { query: `?${form}` },
    ];
    for (const way of ways) {
      const matches = (wanted) => fits(expected({ operation: "x", with: { [field]: wanted } }), seen(way));
      expect([matches(value), matches("*"), matches(`${value}~`)]).toEqual([true, true, false]);
    }
  });
});

test("a route is text and no pattern, but for {id}, which is one whole segment", () => {
  const segments = fc.string({ unit: fc.constantFrom(..."ab.+*()[]$^|é"), minLength: 1 });
  return holds(segments, segments, (name, other) => {
    const matches = (path) => fits(expected(`post /${name}/{id}`), seen({ path: encodeURI(`/v1${path}`) }));
    expect(matches(`/${name}/${other}`)).toBe(true);
    expect(matches(`/${other}/7`)).toBe(other === name);
    expect(matches(`/${name}/7/8`)).toBe(false);
  });
});

test("an id of any length matches digit for digit", () =>
  holds(fc.bigInt(), (id) => {
    const matches = (wanted) =>
      fits(expected({ operation: "x", with: { id: `${wanted}` } }), seen({ body: `{"id":${id}}` }));
    expect([matches(id), matches(id + 1n)]).toEqual([true, false]);
  }));
