import { appendFileSync, existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { gunzipSync, gzip } from "node:zlib";
import * as v from "valibot";
import { isObject, type JsonObject, parseJson } from "../system/json.ts";
import { orElse } from "../system/or-else.ts";
import { findKnown, maskedJson } from "../system/secrets/known.ts";
import { maskText } from "../system/secrets/masker.ts";
import { fileChunks } from "../system/text/file-chunks.ts";
import { lineSplitter } from "../system/text/lines.ts";
import { type DescribedApi, type DocsCopy, DocsText, joinedByFile } from "./formats/docs-text.ts";
import { checkedStored, damagedError } from "./stored-json.ts";
import { TRIAL_FILES } from "./trial-paths.ts";

/** More than the largest page takes as JSON. */
const LONGEST_LINE = 64 * 1024 * 1024;
const LARGEST_API = 256 * 1024 * 1024;

/** Only the first line for a file has its text, as a snippet may be on thousands of pages. */
const Line = v.object({ format: v.literal(1), ...DocsText.entries, text: v.optional(v.string()) });

const ApiFile = v.object({
  format: v.literal(1),
  spec: v.custom<JsonObject>(isObject),
  hosts: v.array(v.string()),
  basePath: v.optional(v.string()),
  otherPaths: v.optional(v.array(v.string())),
  isMock: v.boolean(),
});

/** Adds texts to a trial's copy of its docs, each file once a page. They are in the file when it returns. */
export function docsCopyWriter(trialFolder: string): (texts: readonly DocsText[]) => void {
  const path = join(trialFolder, TRIAL_FILES.docs);
  const pagesByFile = new Map<string, Set<string>>();
  const pagesOf = ({ source, pages }: DocsText): Set<string> =>
    pagesByFile.getOrInsertComputed(source ?? `\0${pages[0]}`, () => new Set());
  const { texts: stored, isCutOff } = storedTexts(path);
  for (const text of stored) for (const page of text.pages) pagesOf(text).add(page);
  let lines = isCutOff ? "\n" : "";

  return (texts) => {
    for (const each of texts) {
      const known = pagesOf(each);
      const pages = each.pages.filter((page) => !known.has(page));
      if (pages.length === 0) continue;
      const text = known.size === 0 ? maskText(findKnown, each.text, { keepsLines: true }) : undefined;
      lines += `${maskedJson({ format: 1, ...each, pages, text })}\n`;
      for (const page of pages) known.add(page);
    }
    if (lines !== "") appendFileSync(path, lines);
    lines = "";
  };
}

const packedApis = new WeakMap<DescribedApi, Promise<Buffer>>();

/** A resumed trial keeps the one that it began with. */
export async function writeApiCopy(trialFolder: string, api: DescribedApi): Promise<void> {
  const path = join(trialFolder, TRIAL_FILES.describedApi);
  if (existsSync(path)) return;
  const pack = (): Promise<Buffer> => promisify(gzip)(maskedJson({ format: 1, ...api }));
  writeFileSync(`${path}.new`, await packedApis.getOrInsertComputed(api, pack));
  renameSync(`${path}.new`, path);
}

/** The trials of a run mostly hold the same docs. They share one object for each, and so what is worked out from it. */
const sharedTexts = new Map<string, DocsText[]>();
const sharedApis = new Map<string, DescribedApi>();

/** Undefined for a trial that has no copy. */
export function readDocsCopy(trialFolder: string): DocsCopy | undefined {
  const [textsPath, apiPath] = [
    join(trialFolder, TRIAL_FILES.docs),
    join(trialFolder, TRIAL_FILES.describedApi),
  ];
  const api = existsSync(apiPath) ? storedApi(apiPath) : undefined;
  if (!api && !existsSync(textsPath)) return undefined;
  return { texts: joinedByFile(storedTexts(textsPath).texts).map(shared), api };
}

function shared(text: DocsText): DocsText {
  const versions = sharedTexts.getOrInsert(JSON.stringify({ ...text, text: "" }), []);
  const same = versions.find((version) => version.text === text.text);
  if (!same) versions.push(text);
  return same ?? text;
}

/** A kill may cut a line off, and a resumed trial goes on below it. Such a line is passed over. */
function storedTexts(path: string): { texts: DocsText[]; isCutOff: boolean } {
  const texts: DocsText[] = [];
  const textByFile = new Map<string, string>();
  const take = (json: string): void => {
    const data = parseJson(json);
    if (data === undefined) return;
    const line = v.safeParse(Line, data);
    if (!line.success)
      throw damagedError(path, line.issues[0], "Remove it. The trial's findings will then name no line.");
    const { format: _, source, text = textByFile.get(source ?? ""), ...rest } = line.output;
    if (text === undefined) return;
    if (source !== null) textByFile.getOrInsert(source, text);
    texts.push({ source, text, ...rest });
  };
  const splitter = lineSplitter(LONGEST_LINE);
  for (const chunk of existsSync(path) ? fileChunks(path) : []) splitter.split(chunk).forEach(take);
  take(splitter.rest);
  return { texts, isCutOff: splitter.rest !== "" };
}

function storedApi(path: string): DescribedApi {
  const packed = orElse(() => readFileSync(path), Buffer.alloc(0));
  return sharedApis.getOrInsertComputed(Bun.SHA256.hash(packed, "hex"), () => {
    const json = orElse(() => gunzipSync(packed, { maxOutputLength: LARGEST_API }).toString(), "");
    const remedy =
      "Remove it. The docs that this trial read will then not be held against their OpenAPI file.";
    const { format: _, ...api } = checkedStored(path, json, ApiFile, remedy);
    return api;
  });
}
