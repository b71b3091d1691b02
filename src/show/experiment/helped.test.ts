import { expect, test } from "bun:test";
import { helpedSection } from "./helped.ts";

test("of surfaces that were added together, one that no trial loaded is not said to have helped", () => {
  const surfaces = [
    { surface: "openapi", offered: 5, used: 5 },
    { surface: "llms", offered: 5, used: 0 },
    { surface: "instructions", offered: 5, used: 0, unknown: 5 },
  ];
  const [section] = helpedSection([
    { base: "html", candidate: "full", surfaceUse: { trials: 5, surfaces, helped: "more_passes" } },
  ]);
  expect(JSON.stringify(section).match(/(yes|not shown): [^"]*/g)).toEqual([
    "yes: more passes, with the others",
    "not shown: never loaded",
    "yes: more passes, with the others",
  ]);
});
