// Of a package.json only the keys that decide a test go back as they were seeded, since the work may need a new
// package or `"type"`. `seeded` is the file's text before the agent began, and it now stands at `path` within `root`.

import { MIB } from "../../system/http/body.ts";
import { asObject, isObject, type JsonObject, parseJson } from "../../system/json.ts";
import { decodeText } from "../../system/text/decode.ts";
import { bytesAt } from "../../system/workspace-files.ts";

type Keys = readonly (readonly string[])[];

export function keysDiffer(keys: Keys, seeded: string | undefined, root: string, path: string): boolean {
  const [before, after] = [parseJson(seeded ?? ""), manifestAt(root, path)];
  return keys.some((key) => !Bun.deepEquals(valueAt(before, key), valueAt(after, key)));
}

export function withSeededKeys(
  keys: Keys,
  seeded: string | undefined,
  root: string,
  path: string,
): string | undefined {
  const manifest = manifestAt(root, path);
  if (!manifest) return seeded;
  const before = parseJson(seeded ?? "");
  for (const [outer = "", inner] of keys) {
    const value = valueAt(before, inner ? [outer, inner] : [outer]);
    manifest[outer] = inner ? { ...asObject(manifest[outer]), [inner]: value } : value;
  }
  return JSON.stringify(manifest, null, 2);
}

function manifestAt(root: string, path: string): JsonObject | undefined {
  const manifest = parseJson(decodeText(bytesAt(root, path, MIB)));
  return isObject(manifest) ? manifest : undefined;
}

function valueAt(value: unknown, key: readonly string[]): unknown {
  return key.reduce((within, step) => asObject(within)[step], value);
}
