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

const matching = (pattern) => sources.filter((file) => pattern.test(read(file)));

test("only system/process/ spawns", () => {
  const spawning = matching(/Bun\.spawn|child_process|Bun\.\$/);
  expect(spawning.filter((file) => !file.startsWith("system/process/"))).toEqual([]);
});

test("nothing below builtin/ knows a built-in scenario", () => {
  const knowing = matching(/\bvin\b|parts[- ]?desk|team[-_ ]?room/i);
  expect(knowing.filter((file) => layerOf(file) > LAYERS.indexOf("builtin"))).toEqual([]);
});

test("score/ touches no disk, by itself or through what it imports", () => {
  const reached = new Map(sources.filter((file) => file.startsWith("score/")).map((file) => [file, file]));
  for (const [file, way] of reached)
    for (const { path } of new Bun.Transpiler({ loader: "tsx" }).scanImports(read(file))) {
      const target = posix.join(file, "..", path);
      if (sources.includes(target) && !reached.has(target)) reached.set(target, `${way} > ${target}`);
    }
  const touching = [...reached].filter(([file]) =>
    /"node:fs|bun:sqlite|Bun\.(file|write|Glob)\b/.test(read(file)),
  );
  expect(touching.map(([, way]) => way)).toEqual([]);
});

test.each([
  ["decodes text", /TextDecoder/, ["system/text/decode.ts"]],
  ["parses YAML", /Bun\.YAML|\bparseDocument\b/, ["system/text/placed-data.ts", "system/text/yaml.ts"]],
  ["walks a shell command", /(?<!\.)\bforEachChild\b/, ["system/shell/parse.ts"]],
  ["imports consola", /"consola/, ["system/log.ts"]],
])("one place %s", (_, pattern, files) => {
  expect(matching(pattern).sort()).toEqual(files);
});
