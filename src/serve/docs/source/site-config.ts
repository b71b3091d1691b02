import { posix } from "node:path";
import type { Gap } from "../../../record/formats/trace.ts";
import { reasonOf, usageError } from "../../../system/error.ts";
import { asArray, asObject, asText, isObject } from "../../../system/json.ts";
import { grouped } from "../../../system/text/plural.ts";
import { readTextFile } from "../../../system/text/text-file.ts";
import type { Document } from "./documents.ts";
import { readFern } from "./fern.ts";
import { isDraft } from "./front-matter.ts";

const DEEPEST_NAVIGATION = 32;
const MOST_PARTS = 1000;
export const REPOSITORY_FILE = /(^|\/)(README|LICENSE|CHANGELOG|CONTRIBUTING|AGENTS|CLAUDE)\.md$/;

/** What a site's own configuration files say, where they are data. Configuration that is code is not run. */
export interface SiteConfig {
  generator?: "mintlify" | "fern" | "readme";
  /** Where the site is published. */
  url?: string;
  /** The folder that a leading slash stands for in a file's path, if not the top one. */
  root?: string;
  /** By file, where the configuration gives each page its address. No other file is a page then. */
  placed?: ReadonlyMap<string, PlacedPage>;
  /** What it names that pdesk cannot serve. */
  gaps: Gap[];
  title?: string;
  summary?: string;
  redirects: [from: string, to: string][];
  /** Page names and operations such as "GET /orders", in the order of the site's navigation. */
  navigation: string[];
  /** OpenAPI files from which the site generates pages, and the folder that those appear in. */
  references: {
    source: string;
    directory: string;
    /** Files with which the generator changes it, and pdesk does not. */
    unapplied?: string[];
  }[];
}

export interface PlacedPage {
  /** Below the docs' root. */
  path: string;
  title: string | undefined;
  hidden: boolean;
  /** The site shows it together with the changelog's other entries. */
  inChangelog?: true;
}

/** Reads Fern's docs.yml, or Mintlify's docs.json or mint.json, vercel.json and Netlify's _redirects from the top of a folder. */
export function readSiteConfig(files: ReadonlyMap<string, string>): SiteConfig {
  const isMintlify = files.has("docs.json") || files.has("mint.json");
  const fern = isMintlify ? undefined : readFern(files);
  if (fern) return fern;
  const config: SiteConfig = { redirects: [], navigation: [], references: [], gaps: [] };
  if (files.keys().some((name) => posix.basename(name) === "_order.yaml")) config.generator = "readme";
  for (const name of ["docs.json", "mint.json", "vercel.json"]) {
    if (!files.has(name)) continue;
    const data = asObject(readWithParts(name, files));
    for (const rule of asArray(data.redirects).map(asObject)) {
      const [from, to] = [asText(rule.source), asText(rule.destination)];
      if (from && to && rule.has === undefined) config.redirects.push([from, to]);
    }
    if (data.navigation === undefined) continue;
    config.generator = "mintlify";
    config.title ??= asText(data.name);
    config.summary ??= asText(data.description);
    collect({ navigation: data.navigation, openapi: data.openapi ?? asObject(data.api).openapi }, config, 0);
    config.navigation.push(...pagesLinkedIn([data.navigation, data.navbar, data.footer, data.anchors], 0));
  }
  const netlify = files.get("_redirects");
  const rules = netlify ? readTextFile(netlify, "the redirects", 5) : "";
  for (const [, from = "", to = ""] of rules.matchAll(
    /^[ \t]*(\/\S*)[ \t]+(\S+)(?:[ \t]+30\d!?)?[ \t]*$/gm,
  )) {
    config.redirects.push([from.replace(/\*$/, ":splat*"), to]);
  }
  return config;
}

/** Fern publishes only what its navigation names. Mintlify publishes a README and its like only if that names them. */
export function isPage({ name, data, published }: Document, { navigation, placed }: SiteConfig): boolean {
  if (placed) return placed.has(name) && !isDraft(data);
  const isAside = navigation.length > 0 && REPOSITORY_FILE.test(name);
  return published && (!isAside || navigation.includes(name.slice(0, -".md".length)));
}

/** On a site with a declared navigation, the address of a folder leads to its first page. */
export function folderRedirects({ navigation }: SiteConfig): [string, string][] {
  return navigation
    .filter((name) => !/[\s:*]/.test(name))
    .flatMap((name) => {
      const steps = name.split("/").filter(Boolean);
      return steps.map((_step, depth): [string, string] => [
        `/${steps.slice(0, depth).join("/")}`,
        `/${steps.join("/")}`,
      ]);
    });
}

/** A file, with the content of another in place of each `$ref`. Keys beside a `$ref` win over those of its file. */
function readWithParts(first: string, files: ReadonlyMap<string, string>): unknown {
  let parts = 0;
  const expand = (node: unknown, chain: readonly string[], depth: number): unknown => {
    if (depth > DEEPEST_NAVIGATION || typeof node !== "object" || node === null) return node;
    if (Array.isArray(node)) return node.map((child) => expand(child, chain, depth + 1));
    const { $ref, ...others } = asObject(node);
    const own = Object.fromEntries(
      Object.entries(others).map(([key, child]) => [key, expand(child, chain, depth + 1)]),
    );
    if (typeof $ref !== "string") return own;
    const holder = chain.at(-1) ?? first;
    const name = posix.join(posix.dirname(holder), $ref.normalize("NFC"));
    const path = files.get(name);
    const refuse = (problem: string): Error =>
      usageError("bad_site_config", `${files.get(holder)} has a $ref to ${$ref}, ${problem}.`, "Mend it.");
    if (path === undefined) throw refuse("which is no file of the docs");
    if (chain.includes(name)) throw refuse("which leads back to it");
    if (++parts > MOST_PARTS) throw refuse(`which is past the limit of ${grouped(MOST_PARTS)} parts`);
    const part = expand(parse(path), [...chain, name], depth);
    return isObject(part) ? { ...part, ...own } : part;
  };
  return expand(parse(files.get(first) ?? ""), [first], 0);
}

/** The pages that tabs, the top bar and the footer lead to. */
function pagesLinkedIn(node: unknown, depth: number): string[] {
  if (depth > DEEPEST_NAVIGATION || typeof node !== "object" || node === null) return [];
  const page = /^\/([^/#?][^#?]*)/.exec(asText(asObject(node).href) ?? "")?.[1];
  return [
    ...(page ? [page] : []),
    ...Object.values(node).flatMap((child) => pagesLinkedIn(child, depth + 1)),
  ];
}

function parse(path: string): unknown {
  const text = readTextFile(path, "the site configuration", 20);
  try {
    return Bun.JSON5.parse(text);
  } catch (error) {
    const remedy = "Mend it, or name it under docs.exclude.";
    const problem =
      error instanceof RangeError ? "is nested too deep" : `is not valid JSON: ${reasonOf(error)}`;
    throw usageError("bad_site_config", `${path} ${problem}.`, remedy);
  }
}

function collect(node: unknown, config: SiteConfig, depth: number): void {
  if (depth > DEEPEST_NAVIGATION) return;
  if (typeof node === "string") config.navigation.push(node);
  for (const child of asArray(node)) collect(child, config, depth + 1);
  if (!isObject(node)) return;
  if (typeof node.root === "string") config.navigation.push(node.root);
  for (const spec of [node.openapi].flat()) {
    const source = asText(spec) ?? asText(asObject(spec).source);
    const directory = asText(asObject(spec).directory) ?? "api-reference";
    if (source) config.references.push({ source, directory });
  }
  for (const [key, child] of Object.entries(node)) {
    if (key !== "openapi" && typeof child === "object") collect(child, config, depth + 1);
  }
}
