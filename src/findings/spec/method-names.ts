import type { Operation } from "../../serve/docs/openapi/spec.ts";
import type { DocRequest } from "../requests/doc-request.ts";
import type { KnownNames } from "./known-names.ts";
import type { Mismatch } from "./mismatch.ts";
import { CLOSE, likeness, nearName, SLIP } from "./near-name.ts";
import { FILE } from "./paths.ts";

const DOTTED = /^[A-Za-z][\w-]*(?:\.[\w-]+)+$/;

/** Finds what a name such as `orders.create` stands for: a method of an RPC-style API, or a webhook's event. */
export type MethodFinder = (request: DocRequest) => Operation | Mismatch | undefined;

export function methodFinder(
  operations: readonly Operation[],
  names: KnownNames,
  isMock: boolean,
): MethodFinder {
  const byName = new Map(
    operations
      .map((operation) => [operation.path.split("/").at(-1) ?? "", operation] as const)
      .filter(([name]) => DOTTED.test(name) && !FILE.test(name)),
  );
  const prefixesOf = (name: string): string[] =>
    Array.from(name.matchAll(/\./g), ({ index }) => name.slice(0, index));
  const groups = new Set([...byName.keys()].flatMap(prefixesOf));
  const judged = new Map<string, Omit<Mismatch, "line"> | undefined>();

  const judge = (name: string): Omit<Mismatch, "line"> | undefined => {
    if (groups.has(name) || FILE.test(name) || names.words().has(name)) return undefined;
    const closest = Math.max(...byName.keys().map((known) => likeness(name, known)));
    const isInGroup = groups.has(prefixesOf(name)[0] ?? "");
    // `order.status` is a field, though `order.created` is an event.
    if (closest < SLIP && (!isInGroup || names.holders().has(name.split(".").at(-1) ?? ""))) return undefined;
    return {
      wrong: name,
      instead: nearName(name, byName.keys(), SLIP) ?? nearName(name, byName.keys(), CLOSE) ?? null,
      doubt: isMock || closest >= CLOSE ? undefined : "guessed_name",
      disagreement: { code: "no_method", name },
    };
  };

  return ({ url: name, line }) => {
    const operation = byName.get(name);
    if (operation || byName.size === 0) return operation;
    const mismatch = judged.getOrInsertComputed(name, judge);
    return mismatch && { ...mismatch, line };
  };
}
