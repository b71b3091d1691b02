import type { DocsText } from "../../record/formats/docs-text.ts";
import type { SpecUnchecked } from "../../record/formats/spec-evidence.ts";
import type { DocRequest } from "../requests/doc-request.ts";
import { hasGap, isPlaceholder } from "../requests/placeholders.ts";
import type { Mismatch } from "./mismatch.ts";
import { ALIKE, likeness, SLIP } from "./near-name.ts";
import {
  childrenOf,
  type Match,
  pathOf,
  type Route,
  type RouteNode,
  type Routes,
  type Step,
  startsOf,
  type Target,
  takes,
  walk,
} from "./routes.ts";
import { verbMismatch } from "./verbs.ts";

const VERSION = /^(?:v\d[\w.]*|\d[\d.-]*)$/i;
export const FILE = /\.(?:txt|json|ya?ml|html?|mdx?|sh|js|png|svg|xml|zip|gz|pdf)$/;
/** A parameter whose value may have slashes in it. */
const SPANNING = /\{[^}]*(?:path|file|key|ref|branch|url|uri|model|\*|\+)[^}]*\}$/i;

/** A route that one change to a path would reach. */
interface Repair {
  route: Route;
  step: Step;
  /** What takes the place of the step. */
  instead: string | null;
  score: number;
  /** No other change would reach one. */
  isOnly?: boolean;
}

export interface PathContext {
  docs: DocsText;
  routes: Routes;
  /** The start of the URL is known to be the API's. */
  isTrusted: boolean;
  /** The requests of the page that are operations of the API. */
  others: readonly { target: Target; route: Route }[];
  isMock: boolean;
}

/** What is wrong with a request that is no operation of the API, or why that cannot be said. */
export function pathMismatch(
  request: DocRequest,
  target: Target,
  match: Match,
  { docs, routes, isTrusted, others, isMock }: PathContext,
): Mismatch | SpecUnchecked {
  const { verb, written } = request;
  const { steps, host, origin } = target;
  const starts = startsOf(target, routes);
  const repair = bestRepair(starts, steps, verb);
  const isSlip = repair !== undefined && repair.score >= SLIP;
  if (match.routes.length > 0 && verb !== null && !isSlip) {
    // Text writes an id as `{id}`, so a word in its place is more likely a path that the file lacks.
    const last = steps.at(-1)?.text ?? "";
    const isWord = /^[a-z_-]+$/.test(last) && !match.routes.some((each) => each.steps.at(-1) === last);
    const mismatch = verbMismatch(docs, request, verb, match.routes, walk(starts, steps));
    if (written !== "prose") return mismatch;
    const isShort = walk(starts, [...steps, { text: "{id}", line: 0 }]).some((node) =>
      node.routes.some((each) => takes(each, verb)),
    );
    if (!isWord) return { ...mismatch, doubt: isShort ? "fragment" : undefined };
  }

  const { stray, known, hasForked, nodes } = progress(starts, steps, routes);
  if (!isSlip && match.routes.length === 0) {
    const spans = nodes.some((node) => node.routes.some((route) => SPANNING.test(route.steps.at(-1) ?? "")));
    if (stray && (isPlaceholder(stray.text) || spans)) return "unknown_url";
    if (!stray && (written === "prose" || steps.length === 0 || steps.some(({ text }) => hasGap(text))))
      return "unknown_url";
    if (host !== "ours" && isEndOfPath(routes, steps, verb)) return "unknown_url";
  }

  const holdsBase =
    origin !== "" &&
    others.some(
      (each) => each.target.origin === origin && each.route.steps.length > each.target.steps.length,
    );
  const isInside = hasForked || holdsBase || routes.forks.has(routes.root);
  const isPlainlyOurs = (isInside && isTrusted) || known > 0;
  const agrees = steps.some(
    (each) =>
      each !== repair?.step &&
      each.text !== "api" &&
      !isPlaceholder(each.text) &&
      repair?.route.steps.includes(each.text),
  );
  const isAlike = repair !== undefined && repair.score >= ALIKE;
  const fix = isAlike || (repair?.isOnly && agrees) ? repair : undefined;
  const isFile = FILE.test(steps.at(-1)?.text ?? "");
  const counts =
    verb === null ? isSlip && isPlainlyOurs : fix !== undefined || ((isPlainlyOurs || hasForked) && !isFile);
  if (!counts || (host === "doubtful" && !isTrusted && !isSlip && known < 2)) return "outside_spec";

  // A path that is like no other is more often one that the file lacks. The mock lacks none.
  const meant = isAlike || isMock ? fix : undefined;
  const step = fix?.step ?? stray ?? steps.at(-1);
  const path = `/${steps.map(({ text }) => text).join("/")}`;
  const isUsed = (version: string): boolean =>
    others.some((each) => each.target.steps.some(({ text }) => text === version));
  const version = fix?.route.steps.find(
    (each) => VERSION.test(each) && !steps.some(({ text }) => text === each),
  );
  const isOtherVersion =
    !isMock &&
    version !== undefined &&
    (fix?.instead === version || (fix?.instead === null && host === "ours")) &&
    !isUsed(version);
  // Another host of the same company may serve another API.
  const isSure =
    (isPlainlyOurs && host !== "doubtful") ||
    (isAlike && (isTrusted || agrees)) ||
    (isSlip && others.length > 0);
  return {
    line: step?.line ?? request.line,
    wrong: meant?.instead === null ? path : (step?.text ?? null),
    instead: meant ? (meant.instead ?? pathOf(meant.route)) : null,
    doubt: isOtherVersion ? "other_version" : isSure ? undefined : "other_server",
    disagreement: {
      code: "no_path",
      request: verb ? `${verb} ${path}` : path,
      nearest: meant ? `${meant.route.operation.verb} ${pathOf(meant.route)}` : null,
    },
  };
}

/** How far a path follows the API's: the first step that strays, and how many fixed ones came before it. */
function progress(
  starts: readonly RouteNode[],
  steps: readonly Step[],
  { forks }: Routes,
): { stray: Step | undefined; known: number; hasForked: boolean; nodes: readonly RouteNode[] } {
  let [nodes, known] = [starts, 0];
  let hasForked = false;
  for (const step of steps) {
    const next = nodes.flatMap((node) => childrenOf(node, step.text));
    if (next.length === 0)
      return {
        stray: step,
        known: hasForked || starts.some((node) => forks.has(node)) ? known : 0,
        hasForked,
        nodes,
      };
    // Many APIs begin with /v1 or /api, so those alone say little.
    const isTelling = nodes.some((node) => node.fixed.has(step.text)) && !/^(?:v\d|api)$/.test(step.text);
    known += Number(isTelling);
    hasForked ||= next.some((node) => forks.has(node));
    nodes = next;
  }
  return { stray: undefined, known, hasForked, nodes };
}

const ranked = new WeakMap<RouteNode, Map<string, { name: string; child: RouteNode; score: number }[]>>();

/** The fixed segments that could stand where a text does, the most alike first. */
function siblingsOf(node: RouteNode, text: string): { name: string; child: RouteNode; score: number }[] {
  const scoreOf = (name: string): number =>
    VERSION.test(text) && VERSION.test(name) ? SLIP : likeness(text, name);
  return ranked
    .getOrInsertComputed(node, () => new Map())
    .getOrInsertComputed(text, () =>
      Array.from(node.fixed, ([name, child]) => ({ name, child, score: scoreOf(name) }))
        .filter(({ name }) => name !== text)
        .sort((a, b) => b.score - a.score),
    );
}

/** The one change that makes a path an operation: another segment, one more, or one fewer. */
function bestRepair(
  starts: readonly RouteNode[],
  steps: readonly Step[],
  verb: string | null,
): Repair | undefined {
  const reach = (node: RouteNode, at: number): Route | undefined => {
    const step = steps[at];
    if (!step) return node.routes.find((route) => takes(route, verb));
    for (const child of childrenOf(node, step.text)) {
      const route = reach(child, at + 1);
      if (route) return route;
    }
    return undefined;
  };

  const repairs: Repair[] = [];
  let nodes = starts;
  for (const [at, step] of steps.entries()) {
    const { text } = step;
    const [isFixed, isVersion] = [!isPlaceholder(text), VERSION.test(text)];
    const add = (route: Route | undefined, instead: string | null, score: number): void => {
      if (route) repairs.push({ route, step, instead, score });
    };
    for (const node of nodes) {
      let unalike = 0;
      for (const { name, child, score } of isFixed ? siblingsOf(node, text) : []) {
        const route = reach(child, at + 1);
        add(route, name, score);
        // Two that are nothing alike are enough to show that neither is the one.
        if (route && score < ALIKE && ++unalike === 2) break;
      }
      for (const [name, child] of node.fixed)
        if (child.fixed.has(text)) add(reach(child, at), null, VERSION.test(name) ? ALIKE : 0);
      if (isVersion || text === "api") add(reach(node, at + 1), null, 0);
    }
    nodes = nodes.flatMap((node) => childrenOf(node, text));
  }
  const [best] = repairs.sort((a, b) => b.score - a.score);
  const second = repairs.find(({ route }) => route.operation !== best?.route.operation);
  return !best || (second && best.score - second.score < 0.01) ? undefined : { ...best, isOnly: !second };
}

/** Text often names an operation by the end of its path, as in "POST /documents/fetch". */
function isEndOfPath({ byStep }: Routes, steps: readonly Step[], verb: string | null): boolean {
  const ends = walk(byStep.get(steps[0]?.text ?? "") ?? [], steps.slice(1));
  return ends.some((end) => end.routes.some((route) => takes(route, verb)));
}
