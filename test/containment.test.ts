import { expect, test } from "bun:test";
import { realpathSync, symlinkSync } from "node:fs";
import { join, posix, win32 } from "node:path";
import * as fc from "fast-check";
import * as v from "valibot";
import { decodePath, encodePath, surfaceNamedBy } from "../src/serve/docs/paths.ts";
import { TaskCheck } from "../src/studies/corpus/format.ts";
import { isInside } from "../src/system/disk-paths.ts";
import { bytesAt } from "../src/system/workspace-files.ts";
import { folder } from "./support/pdesk.ts";
import { holds } from "./support/seeded.ts";

const pathsOf = (steps, separators = ["/"]) =>
  fc
    .array(fc.tuple(fc.constantFrom(...separators), fc.constantFrom(...steps)), {
      minLength: 1,
      maxLength: 4,
    })
    .map((parts) => parts.flat().slice(1).join(""));

test("a path that a corpus may name stays in the workspace and out of .git, on any system", () =>
  holds(pathsOf(["a", "a", "b", "..", ".", "", "..a", ".GIT", ".git.", "C:"], ["/", "\\"]), (path) => {
    const read = v.safeParse(TaskCheck, { type: "file-exists", path });
    fc.pre(read.success);
    expect(posix.resolve("/w", read.output.path)).toStartWith("/w/");
    expect(win32.resolve("D:\\w", read.output.path)).toStartWith("D:\\w\\");
    expect(read.output.path).not.toMatch(/\.git/i);
  }));

test("a path is inside a folder only if it resolves there, and a neighbour with a longer name is not", () =>
  holds(pathsOf(["..", "..", ".", "w", "w2", "..w"]), (path) => {
    const resolved = posix.resolve("/top/w", path);
    expect(isInside("/top/w", `/top/w/${path}`)).toBe(`${resolved}/`.startsWith("/top/w/"));
  }));

test("no chain of links lets a check read a file outside the workspace", async () => {
  const top = realpathSync(
    folder({ file: "outside", "w2/file": "outside", "w/file": "in", "w/d/file": "in" }),
  );
  const links = {
    up: "..",
    same: ".",
    next: "../w2",
    whole: top,
    "d/up": "..",
    "d/same": "../d",
    out: "../file",
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(top, "w", name));
  const read = new Set();
  await holds(pathsOf(["d", "d", "up", "same", "next", "whole", "out"]), (path) => {
    for (const each of [path, `${path}/file`]) read.add(bytesAt(join(top, "w"), each, 100)?.toString());
  });
  expect(read).toEqual(new Set([undefined, "in"]));
});

test("a page's path comes back from its URL as it was", () =>
  holds(fc.string({ unit: "grapheme" }), (name) => {
    const path = `/docs/x${name}x`.normalize();
    expect(encodePath(path)).not.toMatch(/[^!-~]|[()?#']/);
    expect(decodePath(encodePath(path))).toBe(path);
  }));

test.each([
  ["/llms.txt", "llms"],
  ["/openapi.json", "openapi"],
  ["/docs/start.md", "markdown"],
  ["/mcp", "mcp"],
])("no spelling of %s hides the surface that it asks for", (path, surface) => {
  const escaped = (letter) => `%${letter.charCodeAt(0).toString(16)}`;
  const spellings = [...path].map((letter) =>
    fc.constantFrom(letter, letter.toUpperCase(), escaped(letter), encodeURIComponent(escaped(letter))),
  );
  return holds(fc.tuple(...spellings), fc.constantFrom("", "/", "//", ";a=1", ".", "%20"), (letters, end) => {
    expect(surfaceNamedBy(letters.join("") + end)).toBe(surface);
  });
});
