import { relative } from "node:path";
import type { Sdk } from "../install.ts";
import { filesOf } from "../sdk-code.ts";

/** A class at the top of one of the SDK's modules, as its text shows it. */
export interface PythonClass {
  name: string;
  module: string;
  /** The last part of the name of each. */
  bases: string[];
  members: Set<string>;
  /** Its instances get attributes that no checker can list. */
  makesNames: boolean;
}

const MEMBER = /(?<=\bdef |\bself\.|^(?: {4}|\t))(?:__init__|[A-Za-z]\w*)(?=\(|:| =)/gm;
const MAKES_NAMES =
  /\bsetattr\(\s*(self|cls)|__setattr__\(|__dict__(\.update| ?=|\[)|\bextra\W{1,12}(Extra\.)?allow|ALLOW/;

/** pyright answers for one place at a time. This is for questions about all of an SDK's classes at once. */
export function classesOf(sdk: Sdk): PythonClass[] {
  return [...filesOf(sdk, /\.pyi?$/)].flatMap(({ path, text }) => {
    const module = relative(sdk.base, path)
      .replace(/(\/__init__)?\.pyi?$/, "")
      .replaceAll("/", ".");
    return text.split(/^(?=class |def )/m).flatMap((body) => {
      const [, name, bases = ""] = /^class (\w+)(?:\[[^\]]*\])?(?:\(([^)]*)\))?/.exec(body) ?? [];
      if (!name) return [];
      return {
        ...{ name, module },
        bases: bases.split(",").flatMap((base) => /^\s*(?:\w+\.)*(\w+)/.exec(base)?.[1] ?? []),
        members: new Set(body.match(MEMBER)),
        makesNames: MAKES_NAMES.test(body),
      };
    });
  });
}

/** The classes of this name, with all that they inherit from or, going `down`, all that inherit from them. */
export function familyOf(classes: readonly PythonClass[], name: string, way: "up" | "down"): PythonClass[] {
  const names = new Set([name]);
  for (const each of names)
    for (const other of classes) {
      if (way === "down" && other.bases.includes(each)) names.add(other.name);
      if (way === "up" && other.name === each) for (const base of other.bases) names.add(base);
    }
  return classes.filter((each) => names.has(each.name));
}
