import { expect, test } from "bun:test";
import { readFileSync } from "node:fs";
import { join, posix } from "node:path";
import { PROJECT } from "./support/pdesk.ts";

const LAYERS = readFileSync(join(PROJECT, "docs/architecture.md"), "utf8")
  .match(/(?<=^\| `)\w+(?=\/`)/gm)
  .slice(1);
const sources = [...new Bun.Glob("**/*.{ts,tsx}").scanSync(join(PROJECT, "src"))].filter(
  (file) => !file.endsWith(".test.ts"),
);
const read = (file) => readFileSync(join(PROJECT, "src", file), "utf8");
const layerOf = (file) => LAYERS.indexOf(file.split("/")[0]);

test("imports point down the list in the architecture page", () => {
  expect(sources.filter((file) => layerOf(file) === -1)).toEqual([]);
  const upward = sources.flatMap((file) =>
    (read(file).match(/(?<=(?:from |import\()")\.[^"]+/g) ?? [])
      .map((target) => posix.join(file, "..", target))
      .filter((target) => !target.startsWith("..") && layerOf(target) < layerOf(file))
      .map((target) => `${file} imports ${target}`),
  );
  expect(upward).toEqual([]);
});

test("only process/ spawns, and only scenarios/ knows what a VIN is", () => {
  const outside = (layer, pattern) =>
    sources.filter((file) => !file.startsWith(layer) && pattern.test(read(file)));
  expect(outside("process/", /Bun\.spawn|child_process|Bun\.\$/)).toEqual([]);
  expect(outside("scenarios/", /\bvin\b/i)).toEqual([]);
});
