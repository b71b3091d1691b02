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

const VERSION = /^(?:v\d[\w.]*|\d[\d.-]*)$/i;
const FILE = /\.(?:txt|json|ya?ml|html?|mdx?|sh|js|png|svg|xml|zip|gz|pdf)$/;
/** A parameter whose value may have slashes in it. */
const SPANNING = /\{[^}]*(?:path|file|key|ref|branch|url|uri|model|\*|\+)[^}]*\}$/i;

/** A route that one change to a path would reach. */
interface Repair {
  route: Route;
  step: Step;
  /** What takes the place of the step. */
  instead: string | null;
  score: number;
}

export interface PathContext {
  routes: Routes;
  /** Whether the page has a request to the API under this version. */
  usesVersion(version: string): boolean;
}

/** What is wrong with a request that is no operation of the API, or why that cannot be said. */
export function pathMismatch(
  request: DocRequest,
  target: Target,
  match: Match,
  { routes, usesVersion }: PathContext,
): Mismatch | SpecUnchecked {
  const { verb, written } = request;
  const { steps, host } = target;
  const starts = startsOf(target, routes);
  const repair = bestRepair(starts, steps, verb);
  const isSlip = repair !== undefined && repair.score >= SLIP;
  if (match.routes.length > 0 && verb !== null && !isSlip) return verbMismatch(request, verb, match.routes);

  const { stray, known, isInside, nodes } = progress(starts, steps, routes);
  const isAlike = repair !== undefined && repair.score >= ALIKE;
  if (!isSlip) {
    const isBlank = (step: Step): boolean => hasGap(step.text) || step.text.includes("*");
    const spans = nodes.some((node) => node.routes.some((route) => SPANNING.test(route.steps.at(-1) ?? "")));
    const unread = written === "prose" || written === "http" ? steps.slice(-1) : steps;
    if (stray && (isPlaceholder(stray.text) || spans)) return "unknown_url";
    if (!stray && (written === "prose" || unread.some(isBlank) || steps.length === 0)) return "unknown_url";
    if (host !== "ours" && isEndOfPath(routes, steps, verb)) return "unknown_url";
  }

  const isPlainlyOurs = (isInside && host === "ours") || known > 0;
  const isFile = FILE.test(steps.at(-1)?.text ?? "");
  const counts = verb === null ? isSlip && isPlainlyOurs : isAlike || (isPlainlyOurs && !isFile);
  if (!counts) return "outside_spec";

  const fix = repair && (isAlike || repair.score < 0) ? repair : undefined;
  const step = fix?.step ?? stray ?? steps.at(-1);
  const path = `/${steps.map(({ text }) => text).join("/")}`;
  const isOtherVersion = fix?.instead && VERSION.test(fix.step.text) && !usesVersion(fix.instead);
  const isGuess = !isPlainlyOurs && host !== "ours" && !(isSlip && steps.length > 1);
  return {
    line: step?.line ?? request.line,
    wrong: fix && fix.instead === null ? path : (step?.text ?? null),
    instead: fix ? (fix.instead ?? pathOf(fix.route)) : null,
    doubt: isOtherVersion ? "other_version" : isGuess ? "other_server" : undefined,
    disagreement: {
      code: "no_path",
      request: verb ? `${verb} ${path}` : path,
      nearest: fix ? `${fix.route.operation.verb} ${pathOf(fix.route)}` : null,
    },
  };
}

function verbMismatch({ verbLine, line }: DocRequest, verb: string, routes: readonly Route[]): Mismatch {
  const [path = ""] = routes.map(pathOf);
  const verbs = [
    ...new Set(routes.filter((route) => pathOf(route) === path).map((route) => route.operation.verb)),
  ];
  const writes = verbs.filter((each) => /^P/.test(each));
  const [instead = null, ...others] = /^P/.test(verb) && writes.length > 0 ? writes : verbs;
  return {
    line: verbLine ?? line,
    wrong: verbLine === null ? null : verb,
    instead: others.length === 0 ? instead : null,
    disagreement: { code: "no_verb", verb, path, verbs },
  };
}

/** How far a path follows the API's: the first step that strays, and how many fixed ones came before it. */
function progress(
  starts: readonly RouteNode[],
  steps: readonly Step[],
  { forks }: Routes,
): { stray: Step | undefined; known: number; isInside: boolean; nodes: readonly RouteNode[] } {
  let [nodes, known] = [starts, 0];
  let isInside = starts.some((node) => forks.has(node));
  for (const step of steps) {
    const next = nodes.flatMap((node) => childrenOf(node, step.text));
    if (next.length === 0) return { stray: step, known: isInside ? known : 0, isInside, nodes };
    // Many APIs begin with /v1 or /api, so those alone say little.
    const isTelling = nodes.some((node) => node.fixed.has(step.text)) && !/^(?:v\d|api)$/.test(step.text);
    known += Number(isTelling);
    isInside ||= next.some((node) => forks.has(node));
    nodes = next;
  }
  return { stray: undefined, known, isInside, nodes };
}

/** The one change that makes a path an operation: another segment, one more, or one fewer. */
function bestRepair(
  starts: readonly RouteNode[],
  steps: readonly Step[],
  verb: string | null,
): Repair | undefined {
  const repairs: Repair[] = [];
  let nodes = starts;
  for (const [at, step] of steps.entries()) {
    const add = (
      from: readonly RouteNode[],
      rest: number,
      instead: string | null,
      score: () => number,
    ): void => {
      const ends = walk(from, steps.slice(rest));
      const route = ends.flatMap((node) => node.routes).find((each) => takes(each, verb));
      if (route) repairs.push({ route, step, instead, score: score() });
    };
    const isFixed = !isPlaceholder(step.text);
    for (const [name, child] of nodes.flatMap((node) => [...node.fixed])) {
      if (name === step.text) continue;
      const isVersion = VERSION.test(name);
      if (isFixed)
        add([child], at + 1, name, () =>
          isVersion && VERSION.test(step.text) ? SLIP : likeness(step.text, name),
        );
      if (child.fixed.has(step.text)) add([child], at, null, () => (isVersion ? ALIKE : 0));
    }
    if (VERSION.test(step.text) || step.text === "api") add(nodes, at + 1, null, () => 0);
    nodes = nodes.flatMap((node) => childrenOf(node, step.text));
  }
  const [best, second] = repairs.sort((a, b) => b.score - a.score);
  if (
    !best ||
    (second && second.route.operation !== best.route.operation && best.score - second.score < 0.01)
  )
    return best && best.score >= ALIKE ? { ...best, score: ALIKE - 0.01 } : undefined;
  return best.score < ALIKE && !second && steps.length > 1 ? { ...best, score: -1 } : best;
}

/** Text often names an operation by the end of its path, as in "POST /documents/fetch". */
function isEndOfPath({ root }: Routes, steps: readonly Step[], verb: string | null): boolean {
  const first = steps[0]?.text ?? "";
  const below = (node: RouteNode): boolean =>
    (node.fixed.has(first) &&
      walk([node], steps).some((end) => end.routes.some((route) => takes(route, verb)))) ||
    node.fixed.values().some(below) ||
    node.open.values().some(below);
  return below(root);
}
