import type { DescribedApi } from "../../record/formats/docs-text.ts";
import { type Operation, operationsOf, serverUrlsOf } from "../../serve/docs/openapi/spec.ts";
import { decodePath } from "../../serve/docs/paths.ts";
import { asArray, asObject, asText } from "../../system/json.ts";
import type { DocRequest } from "../requests/doc-request.ts";
import { lineAt } from "../requests/placed-text.ts";
import { hasGap, isPlaceholder } from "../requests/placeholders.ts";
import { likeness, SLIP } from "./near-name.ts";

/** An operation, under one of its servers. */
export interface Route {
  operation: Operation;
  /** The segments of the server's path and of the operation's. */
  steps: string[];
}

/** The API's paths as a tree, a segment at a level. */
export interface RouteNode {
  fixed: Map<string, RouteNode>;
  /** By the segment with its parameters' names left out: `{}`, or `{}.json`. */
  open: Map<string, RouteNode>;
  routes: Route[];
}

export interface Routes {
  operations: Operation[];
  root: RouteNode;
  /** The nodes along the start that all paths share, after the root. A base URL may end at any of them. */
  trunk: RouteNode[];
  /** The last of those under each server, or the root. What is below one is for the file to describe. */
  forks: Set<RouteNode>;
  /** The nodes that each fixed segment leads to, at any depth. */
  byStep: Map<string, RouteNode[]>;
  hosts: Set<string>;
  /** The first word of the API's title, in lower case, unless that could be any API's. */
  brand: string | undefined;
}

export interface Step {
  text: string;
  line: number;
}

/** A request's URL, taken apart. */
export interface Target {
  /** What stands before the path. Empty where there is nothing. */
  origin: string;
  /** `unknown` is a variable or nothing. `doubtful` may be the API or the reader's own app, as localhost may. */
  host: "ours" | "unknown" | "doubtful" | "other";
  steps: Step[];
}

export interface Match {
  /** All that have this path, the best fit first. */
  routes: Route[];
  /** The one that has the request's verb, or the only one where the request has none. */
  route: Route | undefined;
}

const LONGEST_PATH = 30;
const ORIGIN = /^(?:[^/]*\/\/)?[^/]*/;
const LOCAL =
  /^(?:localhost|[\d.]+|\[.*\]|[\w-]+|.*\.(?:local|internal|test)|(?:.*\.)?example(?:\.\w+)?)(?::\d+)?$/;

const PLAIN_WORD =
  /^(?:the|your|api|rest|http|https|web|open|openapi|public|base|url|uri|host|hostname|server|endpoint|domain|port|env|process)$/;

const made = new WeakMap<DescribedApi, Routes>();

function emptyNode(): RouteNode {
  return { fixed: new Map(), open: new Map(), routes: [] };
}

function segmentsOf(path: string): string[] {
  return path
    .replace(/[?#].*/, "")
    .split("/")
    .filter(Boolean);
}

function hostOf(origin: string): string {
  return origin
    .replace(/^.*(?:\/\/|@)/, "")
    .replace(/^(?:127\.0\.0\.1|0\.0\.0\.0)\b/, "localhost")
    .replace(/:(?:80|443)$/, "")
    .toLowerCase();
}

export function routesOf(api: DescribedApi): Routes {
  return made.getOrInsertComputed(api, ({ spec, basePath }) => {
    const operations = operationsOf(spec);
    const root = emptyNode();
    const byStep = new Map<string, RouteNode[]>();
    const hosts = new Set(api.hosts.map((url) => hostOf(ORIGIN.exec(url)?.[0] ?? "")));
    const basesOf = (servers: unknown): string[] => {
      const urls = serverUrlsOf({ servers });
      for (const url of urls) hosts.add(hostOf(ORIGIN.exec(url)?.[0] ?? ""));
      // A variable after the host, such as an account, may have any value.
      const templates = asArray(servers).flatMap((each) => asText(asObject(each).url) ?? []);
      const pathIn = (url: string): string => url.replace(ORIGIN, "");
      return [
        ...urls.map(pathIn),
        ...templates.map(pathIn).filter((path) => /\{(?!\w*(?:base|path|version))/i.test(path)),
      ];
    };
    const stated = basesOf(spec.servers);
    const usual =
      basePath === undefined ? (stated.length > 0 ? stated : [""]) : [basePath, ...stated.filter(Boolean)];
    const nodeAt = (from: RouteNode, step: string): RouteNode =>
      step.includes("{")
        ? from.open.getOrInsertComputed(step.replace(/\{[^{}]*\}/g, "{}"), emptyNode)
        : from.fixed.getOrInsertComputed(step, () => {
            const node = emptyNode();
            byStep.getOrInsert(step, []).push(node);
            return node;
          });

    const served = operations.filter(({ webhook }) => !webhook);
    const bases = new Set<string>();
    for (const operation of served) {
      const own = basesOf(operation.servers);
      for (const base of new Set(own.length > 0 ? own : usual)) {
        bases.add(base);
        const steps = segmentsOf(`${base}/${operation.path}`);
        steps.reduce(nodeAt, root).routes.push({ operation, steps });
      }
    }

    const [trunk, forks] = [new Set<RouteNode>(), new Set<RouteNode>()];
    for (const base of bases) {
      let node = root;
      const enter = (next: RouteNode): void => {
        node = next;
        trunk.add(next);
      };
      for (const step of segmentsOf(base)) enter(nodeAt(node, step));
      for (let only = onlyChild(node); only; only = onlyChild(node)) enter(only);
      forks.add(node);
    }
    hosts.delete("");
    const words = asText(asObject(spec.info).title)
      ?.toLowerCase()
      .match(/[a-z]{3,}/g);
    return {
      operations,
      root,
      trunk: [...trunk],
      forks,
      byStep,
      hosts,
      brand: words?.find((word) => !PLAIN_WORD.test(word)),
    };
  });
}

function onlyChild({ fixed, open, routes }: RouteNode): RouteNode | undefined {
  const [child] = fixed.values();
  return fixed.size === 1 && open.size + routes.length + (child?.routes.length ?? 0) === 0
    ? child
    : undefined;
}

export function targetOf({ address, written }: DocRequest, routes: Routes): Target {
  const origin = ORIGIN.exec(address.text)?.[0] ?? "";
  const steps: Step[] = [];
  let at = origin.length;
  for (const text of address.text.slice(at).split("/", LONGEST_PATH)) {
    if (text !== "")
      steps.push({ text: text.includes("%") ? decodePath(text) : text, line: lineAt(address, at) });
    at += text.length + 1;
  }
  // In a script, a bare path is the page's own server as often as the API.
  const host = origin !== "" ? hostKind(origin, routes) : written === "script" ? "doubtful" : "unknown";
  return { origin, host, steps };
}

function hostKind(origin: string, { hosts, brand }: Routes): Target["host"] {
  const name = hostOf(origin);
  if (hosts.has(name)) return "ours";
  const domainOf = (host: string): string => host.replace(/:\d+$/, "").split(".").slice(-2).join(".");
  const domain = domainOf(name);
  const isRelated =
    hosts.values().some((each) => domainOf(each) === domain) || (brand !== undefined && name.includes(brand));
  const isBlank = hasGap(origin) || /^(?:.*\/\/)?[A-Z_]+(?::\d+)?$|\b(?:your|YOUR)[_-]/.test(origin);
  if (isBlank) return isRelated || hasGap(domain) || !domain.includes(".") ? "unknown" : "doubtful";
  return isRelated || LOCAL.test(name) || hosts.size === 0 ? "doubtful" : "other";
}

/** Whether a variable is named for the API: `ACME_HOST`, or `$BASE_URL` outside an app that has its own. */
export function isNamedForApi({ host, origin }: Target, { brand }: Routes, isInApp: boolean): boolean {
  const words = origin.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g)?.map((word) => word.toLowerCase()) ?? [];
  const isBrand = (word: string): boolean => word.length > 2 && brand?.startsWith(word) === true;
  const isPlain = words.length > 0 && words.every((word) => PLAIN_WORD.test(word) || isBrand(word));
  return host === "unknown" && isPlain && !/:\d+$/.test(origin) && (!isInApp || words.some(isBrand));
}

/** The nodes at which the path of a target may begin. */
export function startsOf({ host, origin }: Target, { root, trunk }: Routes): RouteNode[] {
  return host === "ours" || (host !== "unknown" && origin !== "") ? [root] : [root, ...trunk];
}

/** The nodes that a segment leads to, a fixed one first. */
export function childrenOf(node: RouteNode, text: string): RouteNode[] {
  const fixed = node.fixed.get(text);
  const children = fixed ? [fixed] : [];
  for (const [template, child] of node.open) {
    if (template === "{}") children.push(child);
    else if (isPlaceholder(text) && !/[}>].|.[{<]/.test(text.replace(/^\$/, ""))) children.push(child);
    else if (template.split("{}").every((part) => text.includes(part)))
      children.splice(fixed ? 1 : 0, 0, child);
  }
  return children;
}

export function walk(from: readonly RouteNode[], steps: readonly Step[]): RouteNode[] {
  return steps.reduce<RouteNode[]>(
    (nodes, { text }) => nodes.flatMap((node) => childrenOf(node, text)),
    [...from],
  );
}

export function takes({ operation }: Route, verb: string | null): boolean {
  return verb === null || operation.verb === verb || (verb === "HEAD" && operation.verb === "GET");
}

export function matchOf(target: Target, verb: string | null, routes: Routes): Match {
  const last = target.steps.slice(-1);
  const parents = walk(startsOf(target, routes), target.steps.slice(0, -1));
  // Beside `/tasks/stream`, `/tasks/streams` is a slip and no task's id.
  const isSlip = (node: RouteNode, text = ""): boolean =>
    node.open.size > 0 &&
    !node.fixed.has(text) &&
    !isPlaceholder(text) &&
    node.fixed
      .entries()
      .some(
        ([name, child]) => child.routes.some((route) => takes(route, verb)) && likeness(text, name) >= SLIP,
      );
  const found = walk(
    parents.filter((node) => !isSlip(node, last[0]?.text)),
    last,
  ).flatMap((node) => node.routes);
  const isOpen = verb === null && new Set(found.map(({ operation }) => operation)).size > 1;
  const exact = found.find(({ operation }) => operation.verb === verb);
  return { routes: found, route: isOpen ? undefined : (exact ?? found.find((route) => takes(route, verb))) };
}

export function pathOf({ steps }: Route): string {
  return `/${steps.join("/")}`;
}

export function operationName({ verb, path, webhook }: Operation): string {
  return webhook ? `the webhook ${path}` : `${verb} ${path}`;
}
