import { requestsIn } from "../../findings/requests/requests.ts";
import { isHistory } from "../../findings/spec/on-purpose.ts";
import { matchOf, type Routes, routesOf, targetOf } from "../../findings/spec/routes.ts";
import type { TraceResult } from "../../record/formats/trace.ts";
import type { Page } from "../../serve/docs/corpus.ts";
import { carries } from "../../serve/docs/facts.ts";
import { findOperation, type Operation, ROUTE } from "../../serve/docs/openapi/spec.ts";
import { encodePath } from "../../serve/docs/paths.ts";
import { textsOfPage } from "../../serve/docs/written-text.ts";
import type { Scenario } from "../../serve/sandbox/scenario.ts";
import { LOOKS_LIKE_CODE } from "../../serve/scenario/giveaways.ts";
import { usageError } from "../../system/error.ts";

const PAGES_AN_OUTCOME = 3;
const MOST_COUNTED = 3;
const SMALL_WORDS = new Set(["the", "and", "for", "with", "all", "get", "api", "doc"]);
const PLAIN_VERBS: Record<string, string> = {
  GET: "show",
  POST: "add",
  PUT: "set",
  PATCH: "change",
  DELETE: "remove",
  QUERY: "search",
};

export interface DraftOutcome {
  title: string;
  operations: string[];
  /** Empty where no page that can be reached mentions the operation. */
  pages: string[];
  facts: { text: string; page: string }[];
  /** Absent where pdesk could not see the operation called. */
  evidence?: { run?: string; request?: string; calls: string }[];
}

/** What the agent is to build, and so how the evidence sets it going. */
export type AppShape = { kind: "web" | "backend" } | { kind: "program"; command: string };

/** Without an OpenAPI file there is nothing to check a name against, and it is looked for in the pages as typed. */
export function namedOperations(
  names: readonly string[],
  known: readonly Operation[] | undefined,
): (Operation | string)[] {
  const found = names.map((name) => {
    const operation = known ? findOperation(known, name) : name;
    if (operation) return operation;
    const words = name
      .toLowerCase()
      .split(/[^a-z\d]+/)
      .filter(Boolean);
    const likeness = ({ id, path }: Operation): number =>
      words.filter((word) => `${id} ${path}`.toLowerCase().includes(word.slice(0, 5))).length;
    const nearest = known
      ?.toSorted((a, b) => likeness(b) - likeness(a))
      .slice(0, 6)
      .map(({ id }) => id);
    const remedy = `Give an operationId, or a verb and path such as "GET /orders". Some of its operations: ${nearest?.join(", ")}.`;
    throw usageError("unknown_operation", `The OpenAPI file has no operation "${name}".`, remedy);
  });
  return [...new Set(found)];
}

/** One outcome for each operation, carried by the guides that show it best and by its reference page. */
export function draftOutcomes(
  operations: readonly (Operation | string)[],
  { corpus, describedApi, startApi }: Scenario,
  trace: TraceResult,
  app: AppShape,
): DraftOutcome[] {
  const reachable = new Set(trace.pages.filter(({ fromHtml }) => fromHtml).map(({ path }) => path));
  const indexed = new Set(trace.pages.filter(({ fromLlms }) => fromLlms).map(({ path }) => path));
  const candidates = corpus.pages.filter(({ path }) => reachable.has(path) && indexed.has(path));
  const routes = describedApi && routesOf(describedApi);
  // A changelog may show an operation more often than any guide, and teaches it to nobody.
  const written = candidates
    .filter((page) => page.source !== null && !textsOfPage(page).slice(0, 1).some(isHistory))
    .map((page) => ({ page, requests: routes && requestCounts(page, routes) }));

  const names = new Set<string>();

  return operations.map((operation, index) => {
    const id = typeof operation === "string" ? operation : operation.id;
    const title = inPlainWords(typeof operation === "string" ? operation : operation.summary, id);
    const reference = candidates.find((page) => page.operations?.includes(id));
    const scored = written
      .map(({ page, requests }) => {
        const { shown = 0, named = 0 } = requests?.get(id) ?? {};
        const score = 3 * Math.min(MOST_COUNTED, named) + mentions(page, operation, reference);
        return {
          page,
          shown: Math.min(MOST_COUNTED, shown),
          score,
          topic: shown > 0 ? 1 + wordsShared(title, page) : 0,
        };
      })
      .filter(({ shown, score }) => shown + score > 0)
      .sort((a, b) => b.topic - a.topic || b.shown - a.shown || b.score - a.score);
    const guides = scored.slice(0, PAGES_AN_OUTCOME - (reference ? 1 : 0)).map(({ page }) => page);
    const pages = reference ? [...guides, reference] : guides;
    const phrases =
      typeof operation === "string"
        ? [operation]
        : [operation.path.replace(/\/?\{.*|(?<=.)\/$/, "") || operation.id, operation.id];
    const facts = pages.flatMap((page) => {
      const text = phrases.find((phrase) => carries(page, phrase));
      return text ? [{ text, page: page.path }] : [];
    });
    const isCalled = typeof operation === "string" ? ROUTE.test(operation) : !operation.webhook;
    // The prompt has to say this name, so it must not spell the operation's own.
    const slug = (title.toLowerCase().match(/[a-z\d]+/g) ?? []).slice(0, 5).join("-");
    const isUsable = slug !== "" && !names.has(slug) && !(slug.includes("-") && slug.includes(id));
    const name = isUsable ? slug : `action-${index + 1}`;
    names.add(name);
    const evidence = startApi && isCalled ? [{ ...actionOf(app, name), calls: id }] : undefined;
    return { title, operations: [id], pages: pages.map(({ path }) => path), facts, evidence };
  });
}

/** A web app needs none: pdesk finds its control by the outcome's title. */
function actionOf(app: AppShape, name: string): { run?: string; request?: string } {
  if (app.kind === "program") return { run: `${app.command} ${name}` };
  return app.kind === "backend" ? { request: `POST /do-${name}` } : {};
}

/** A title goes into the prompt, and a summary is often no more than the operation's id or its verb and path. */
function inPlainWords(summary: string, id: string): string {
  const spelt = (code: string): string =>
    code
      .replace(/\{[^{}]*\}|\/v\d+\b/g, " ")
      .replace(/([a-z\d])([A-Z])/g, "$1 $2")
      .replace(/[_/:-]+|\.(?=\S)/g, " ")
      .toLowerCase();
  const words = summary
    .replace(/^(GET|POST|PUT|PATCH|DELETE|QUERY)(?= \/)/i, (verb) => PLAIN_VERBS[verb.toUpperCase()] ?? verb)
    .replaceAll("`", "")
    .split(/\s+/)
    .map((word) => (word === id || word.startsWith("/") || LOOKS_LIKE_CODE.test(word) ? spelt(word) : word));
  const text = words.join(" ").replace(/ +/g, " ").trim() || summary;
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Many guides show a request in passing. One whose title or path has the operation's words is about it. */
function wordsShared(summary: string, { title, path }: Page): number {
  const stems = (text: string): Set<string> =>
    new Set((text.toLowerCase().match(/[a-z\d]{3,}/g) ?? []).map((word) => word.replace(/s$/, "")));
  return stems(summary)
    .difference(SMALL_WORDS)
    .intersection(stems(`${title} ${path}`)).size;
}

/** How many requests for each operation a page shows in code, and how many it only names in its text. */
function requestCounts(page: Page, routes: Routes): Map<string, { shown: number; named: number }> {
  const counts = new Map<string, { shown: number; named: number }>();
  for (const request of textsOfPage(page).flatMap(requestsIn)) {
    const target = targetOf(request, routes);
    const { route } = matchOf(target, request.verb, routes);
    if (!route || request.written === "name" || target.host === "other") continue;
    counts.getOrInsert(route.operation.id, { shown: 0, named: 0 })[
      request.written === "prose" ? "named" : "shown"
    ]++;
  }
  return counts;
}

/** A link to the reference page or the operation's name counts most, then a title that is its summary. */
function mentions(page: Page, operation: Operation | string, reference: Page | undefined): number {
  const text = page.markdown().replace(/\\(?=[_*[\]])/g, "");
  const found = (pattern: string): number =>
    Math.min(MOST_COUNTED, text.match(new RegExp(pattern, "g"))?.length ?? 0);
  const word = (name: string): string => String.raw`(?<![\w-])${RegExp.escape(name)}(?![\w-])`;
  if (typeof operation === "string") return found(word(operation));

  const { id, path, summary, webhook } = operation;
  const links = reference ? found(String.raw`\]\(${RegExp.escape(encodePath(reference.path))}[)#]`) : 0;
  // An id that is one common word would match everywhere. SDKs spell `orders:create` as `orders.create`.
  const named = /^[a-z]+$/.test(id)
    ? 0
    : found(word(id)) + (id.includes(":") ? found(word(id.replaceAll(":", "."))) : 0);
  const heading = page.title.toLowerCase() === summary.toLowerCase() ? 5 : 0;
  return 4 * (links + named) + heading + (webhook ? found(word(path)) : 0);
}
