import type { TraceResult } from "../../record/formats/trace.ts";
import type { Corpus, Page } from "../../serve/docs/corpus.ts";
import { carries } from "../../serve/docs/facts.ts";
import { findOperation, type Operation, ROUTE } from "../../serve/docs/openapi/spec.ts";
import { encodePath } from "../../serve/docs/paths.ts";
import { usageError } from "../../system/error.ts";

const PAGES_AN_OUTCOME = 3;

export interface DraftOutcome {
  title: string;
  operations: string[];
  /** Empty where no page that can be reached mentions the operation. */
  pages: string[];
  facts: { text: string; page: string }[];
  /** Absent where pdesk could not see the operation called. */
  evidence?: { calls: string }[];
}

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
  corpus: Corpus,
  trace: TraceResult,
  hasApi: boolean,
): DraftOutcome[] {
  const reachable = new Set(trace.pages.filter(({ fromHtml }) => fromHtml).map(({ path }) => path));
  const indexed = new Set(trace.pages.filter(({ fromLlms }) => fromLlms).map(({ path }) => path));
  const candidates = corpus.pages.filter(({ path }) => reachable.has(path) && indexed.has(path));

  return operations.map((operation) => {
    const [id, title] =
      typeof operation === "string" ? [operation, operation] : [operation.id, operation.summary];
    const reference = candidates.find((page) => page.operations?.includes(id));
    const scored = candidates
      .filter(({ source }) => source !== null)
      .map((page) => ({ page, score: mentions(page, operation, reference) }))
      .filter(({ score }) => score > 0)
      .sort((a, b) => b.score - a.score);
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
    const evidence = hasApi && isCalled ? [{ calls: id }] : undefined;
    return { title, operations: [id], pages: pages.map(({ path }) => path), facts, evidence };
  });
}

/** A link to the reference page or the operation's name counts most, then its path beside its verb, then its path. */
function mentions(page: Page, operation: Operation | string, reference: Page | undefined): number {
  const text = page.markdown().replace(/\\(?=[_*[\]])/g, "");
  const found = (pattern: string): number => Math.min(3, text.match(new RegExp(pattern, "g"))?.length ?? 0);
  const word = (name: string): string => String.raw`(?<![\w-])${RegExp.escape(name)}(?![\w-])`;
  if (typeof operation === "string") return found(word(operation));

  const { id, verb, path, summary } = operation;
  const parts = path
    .replace(/(?<=.)\/$/, "")
    .split(/\{[^}]*\}/)
    .map(RegExp.escape);
  const route = String.raw`${parts.join(String.raw`[^/\s]+`)}/?(?![\w/{:$<-])`;
  const links = reference ? found(String.raw`\]\(${RegExp.escape(encodePath(reference.path))}[)#]`) : 0;
  // An id that is one common word would match everywhere. SDKs spell `orders:create` as `orders.create`.
  const named = /^[a-z]+$/.test(id)
    ? 0
    : found(word(id)) + (id.includes(":") ? found(word(id.replaceAll(":", "."))) : 0);
  // curl posts when it is given data, with no verb written.
  const curlPost = String.raw`\bcurl\b(?![^\n]*(-X|--request))[^\n]{0,120}?${route}(?:[^\n]|\\\n){0,300}?\s(-d|--data|--json)`;
  const withVerb =
    found(String.raw`\b(${verb}|${verb.toLowerCase()})\b[^\n]{0,80}?${route}`) +
    (verb === "POST" ? found(curlPost) : 0);
  const heading = page.title.toLowerCase() === summary.toLowerCase() ? 5 : 0;
  return (
    4 * (links + named) + 3 * withVerb + heading + (verb === "GET" || operation.webhook ? found(route) : 0)
  );
}
