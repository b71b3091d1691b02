import { closest, distance } from "fastest-levenshtein";
import type { DescribedApi, DocsText } from "../record/formats/docs-text.ts";
import type { CallShape } from "../record/formats/events.ts";
import type { Finding } from "../record/formats/finding.ts";
import type { Doubt, RequestPart } from "../record/formats/spec-evidence.ts";
import type { CallPart, CallSeen, TrafficEvidence } from "../record/formats/trial-evidence.ts";
import type { Observed } from "../score/blamed.ts";
import type { ApiCall } from "../score/history.ts";
import { basePathOf, operationsOf } from "../serve/docs/openapi/spec.ts";
import type { JsonObject } from "../system/json.ts";
import type { DocsLine, PagesRead } from "./pages-read.ts";
import { placeAt } from "./place.ts";
import { mayBeMeant } from "./spec/on-purpose.ts";
import { effectOf } from "./spec/verbs.ts";
import {
  baseOf,
  leafOf,
  linesWithBase,
  linesWithName,
  linesWithPath,
  namePattern,
  verbAt,
} from "./spelling.ts";

/** An app makes a few dozen kinds of call. A fuzzer's are not worth following. */
const MOST_SHAPES = 500;
const MOST_LINES = 20;
const NO_ROUTE = new Set([404, 405, 410, 501]);
/** The statuses with which a server refuses each part of a call. */
const REFUSALS: Record<CallPart, number[]> = {
  parameter: [400, 422],
  field: [400, 422],
  header: [400, 401, 403],
  scheme: [401, 403],
  type: [400, 415],
};

const CALL_PARTS: Partial<Record<RequestPart, CallPart>> = {
  query: "parameter",
  body: "field",
  header: "header",
};

/** The doubts that are about the OpenAPI file, which a refusal ends. The others are about what the page means. */
const DOUBTS_OF_FILE: Doubt[] = ["file_agrees", "open_ended"];

/** How a server says that it has no such name, as against a bad value for it. */
const NO_SUCH_NAME =
  /\b(unknown|unrecogni[sz]ed|unexpected|unpermitted|additional|extra|no such|not (allowed|permitted|recogni[sz]ed)(?! (for|with|when|while|if|unless)\b)|should not exist)\b/i;
const ABOUT_A_VALUE = /\b(values?|one of)\b/i;
const CARRIES_A_KEY = /^(?!.*idempoten).*(auth|key|token|secret)/i;

/** All the calls of one shape that got one status. */
interface CallGroup extends Omit<CallSeen, "sent"> {
  shape: CallShape;
  operation: string;
  calls: ApiCall[];
  /** The places of the first and the last in the history. */
  first: number;
  last: number;
  worked: boolean;
}

/** What an OpenAPI file knows. Paths have `{}` for each parameter, and names are in lower case. */
interface Known {
  verbsByPath: Map<string, string[]>;
  /** The verb and path of each operation as the file writes it, by those that a call has. */
  operations: Map<string, string>;
  names: Set<string>;
}

interface Traffic {
  /** In the order they first came. */
  working: CallGroup[];
  read: PagesRead;
  known: Known | undefined;
  isMock: boolean;
}

/** The lines that taught a call which failed, or which the OpenAPI file does not know. `objectionsTo` gives what that file has against a text. */
export function trafficFindings(
  calls: readonly ApiCall[],
  read: PagesRead,
  api: DescribedApi | undefined,
  objectionsTo: (text: DocsText) => readonly Finding[],
): Observed[] {
  const groups = groupCalls(calls);
  const traffic = {
    ...{ read, working: groups.filter(({ worked }) => worked) },
    ...{ known: api && knownTo(api), isMock: api?.isMock === true },
  };
  return groups.flatMap((group) => {
    const wrong = [...wrongRoute(group, traffic), ...wrongNames(group, traffic)];
    const copied = copiedFaults(group, traffic, objectionsTo).filter(
      ({ id }) => !wrong.some((each) => each.id === id),
    );
    return wrong.length + copied.length > 0 ? [...wrong, ...copied] : untaughtName(group, traffic);
  });
}

function groupCalls(calls: readonly ApiCall[]): CallGroup[] {
  const groups = new Map<string, CallGroup>();
  for (const call of calls) {
    if (!call.shape || call.result === "fault") continue;
    const { shape, status, operation, index } = call;
    const key = JSON.stringify([status, { ...shape, answer: undefined, message: undefined }]);
    if (!groups.has(key) && groups.size >= MOST_SHAPES) continue;
    const group = groups.getOrInsert(key, {
      ...{ shape, status, operation, route: `${shape.verb} ${shape.path}` },
      ...{ calls: [], first: index, last: index, worked: status < 400 },
    });
    group.calls.push(call);
    group.last = index;
  }
  return [...groups.values()];
}

const knownBySpec = new WeakMap<JsonObject, Known>();

function knownTo({ spec, basePath = basePathOf(spec) }: DescribedApi): Known {
  return knownBySpec.getOrInsertComputed(spec, () => {
    const verbsByPath = new Map<string, string[]>();
    const operations = new Map<string, string>();
    for (const { verb, path, servers } of operationsOf(spec))
      for (const base of new Set([basePath, ...servers.map((server) => basePathOf({ servers: [server] }))])) {
        verbsByPath.getOrInsert(bare(base + path), []).push(verb);
        operations.set(`${verb} ${bare(base + path)}`, `${verb} ${path}`);
      }
    // Descriptions count too: a file often tells a family of parameters in words alone.
    return {
      verbsByPath,
      operations,
      names: new Set(
        JSON.stringify(spec)
          .toLowerCase()
          .match(/[\w-]+/g),
      ),
    };
  });
}

function bare(path: string): string {
  return path.replace(/\{[^}]*\}/g, "{}").replace(/\/+/g, "/");
}

function wrongRoute(group: CallGroup, { working, read, known, isMock }: Traffic): Observed[] {
  const { verb, path } = group.shape;
  const verbs = known?.verbsByPath.get(bare(path));
  const isUnknown = known !== undefined && !verbs?.includes(verb);
  const mayBeTheId = group.status === 404 && path.includes("{");
  const refused = NO_ROUTE.has(group.status) && !working.some(({ route }) => route === group.route);
  if (group.worked ? !isUnknown || isMock : !refused || (mayBeTheId && known && !isUnknown)) return [];
  // Agents try the base URL itself, which pages rightly name.
  const paths = [...working.map(({ shape }) => shape.path), ...(known?.verbsByPath.keys() ?? [])];
  const exists = verbs !== undefined || group.status === 405 || paths.includes(path);
  if (!exists && paths.some((each) => each.startsWith(path.replace(/\/?$/, "/")))) return [];

  const worked = group.worked ? undefined : replacementOf(group, working);
  // A route that the file has may be refused for one record alone. With no file, `mug` in /products/mug may name one.
  const rest = path.slice(baseOf(path).length);
  const mayBeARecord = known !== undefined || mayBeTheId || (group.status === 404 && /.\/./.test(rest));
  const isBaseWrong =
    worked?.shape.path !== path && worked?.shape.path.slice(baseOf(worked.shape.path).length) === rest;
  const isCertain = !group.worked && (isUnknown || (worked !== undefined && (isBaseWrong || !mayBeARecord)));
  const earlier = read.before(group.first);
  const { spelled, others } = isBaseWrong
    ? linesWithBase(earlier, path)
    : { spelled: linesWithPath(earlier, path, paths), others: [] };
  // An API may have two versions at once, and then its other paths are rightly under the old base.
  const isBaseInUse = isBaseWrong && working.some(({ shape }) => baseOf(shape.path) === baseOf(path));
  const doubted = new Set(others);
  const lines = (
    isBaseInUse && baseOf(path)
      ? spelled.filter(({ words }) => words.includes(rest.replace(/\{.*/, "")))
      : [...spelled, ...others]
  ).filter((line) => {
    const written = verbAt(line, stepOf(path));
    return written === undefined ? !exists : written === verb;
  });
  const replacement = worked && doesTheSame(group, worked) ? worked : undefined;
  const next = worked && !replacement && { next: callOf(worked) };
  return lines.slice(0, MOST_LINES).map((line) =>
    findingAt(line, group, {
      status: isCertain && !doubted.has(line) ? "confirmed" : "lead",
      instead: replacement?.route ?? null,
      evidence: { code: "route", ...seen(group, replacement), ...next },
    }),
  );
}

/** After a write fails, an agent often just looks at the record. A read stands for a write, or the reverse, only if it sends the same names. */
function doesTheSame({ shape: failed }: CallGroup, { shape: worked }: CallGroup): boolean {
  const namesIn = ({ query = [], fields = [] }: CallShape): string[] => [...query, ...fields];
  return (
    (effectOf(failed.verb) === "reads") === (effectOf(worked.verb) === "reads") ||
    namesIn(failed).some((name) => namesIn(worked).includes(name))
  );
}

/** Of the calls that worked afterwards, the one that is most like it. One that had worked before is less likely. */
function replacementOf(group: CallGroup, working: readonly CallGroup[]): CallGroup | undefined {
  const { shape, first } = group;
  const likeness = (other: CallGroup): number => {
    const { path, verb, fields = [] } = other.shape;
    if (path !== shape.path && (verb === "GET") !== (shape.verb === "GET")) return 0;
    const shared = fields.filter((name) => shape.fields?.includes(name)).length;
    const isOld = working.some(({ route, first: at }) => route === other.route && at < first);
    return (
      1 -
      distance(bare(path), bare(shape.path)) / Math.max(bare(path).length, bare(shape.path).length) +
      shared / Math.max(1, fields.length, shape.fields?.length ?? 0) -
      (isOld ? 0.3 : 0)
    );
  };
  const alike = working
    .filter(({ last }) => last > first)
    .map((other) => ({ other, likeness: likeness(other) }))
    .filter((each) => each.likeness >= 0.5)
    .sort((a, b) => b.likeness - a.likeness)
    .map(({ other }) => other);
  // The same path scores high, so a write on another one is preferred only if it begins with that path.
  const isBelow = (other: CallGroup): boolean => bare(other.shape.path).startsWith(bare(shape.path));
  return alike.find((other, at) => doesTheSame(group, other) && (at === 0 || isBelow(other))) ?? alike[0];
}

function wrongNames(group: CallGroup, { working, read, known }: Traffic): Observed[] {
  const sameRoute = working.filter(({ route }) => route === group.route);
  return partsOf(group.shape).flatMap(({ part, name }): Observed[] => {
    const isUnknown = known !== undefined && !wordsOf(leafOf(name)).every((word) => known.names.has(word));
    const refused = REFUSALS[part].includes(group.status) && !sameRoute.some((each) => has(each, part, name));
    // Servers pass over headers that they do not know, and OpenAPI files seldom list them all.
    const passedOver = group.worked && isUnknown && (part === "field" || part === "parameter");
    if (!refused && !passedOver) return [];

    // An agent that goes on sending a name has seen nothing wrong with it.
    const lastUse = Math.max(
      group.first,
      ...working.filter((each) => has(each, part, name)).map(({ last }) => last),
    );
    const worked = sameRoute.find(
      (each) => (refused ? each.last > group.first : each.first > lastUse) && !has(each, part, name),
    );
    // After a call that worked, any other name may simply serve another purpose.
    const added = worked ? addedTo(group, worked, part).filter((each) => refused || isAlike(each, name)) : [];
    const instead = counterpartOf(name, added, group.shape.message);
    const { message = "" } = group.shape;
    const [isNamed, isAsked] = [mentions(message, name), instead !== undefined && mentions(message, instead)];
    if (refused && !instead && !(isUnknown && isNamed)) return [];
    // A shape has no values, so a call that differs by a name may still have been refused over a value or a key.
    const isDisowned = isNamed && NO_SUCH_NAME.test(message) && !ABOUT_A_VALUE.test(message);
    const isData = part === "field" || part === "parameter";
    const swapsKeys = group.status !== 400 && [name, instead ?? ""].every((each) => CARRIES_A_KEY.test(each));
    const isForTheName = isDisowned || isAsked || (isData ? isUnknown : part !== "header" || swapsKeys);
    const isForAValue = isData ? isNamed && known !== undefined : !isNamed && group.status !== 400;
    if (refused && !isForTheName && isForAValue) return [];

    // A name that other calls take is wrong only where a page gives it for this one.
    const takers = working.filter((each) => each.route !== group.route && has(each, part, name));
    const isGeneral = isData ? isUnknown : takers.length === 0;
    const lines = linesWithName(read.before(group.first), part, name).filter(
      (line) =>
        (isGeneral || tellsOf(line, group)) && !(instead && namePattern(part, instead).test(line.words)),
    );
    const next = !instead && worked && addedTo(group, worked, part).length > 0 && { next: callOf(worked) };
    return lines.slice(0, MOST_LINES).map((line) => {
      // A page that gives both names, or a section on a call that takes this one, may be right about each.
      const others = instead ? linesWithName([line.text], part, instead) : [];
      const givesBoth = others.some(
        ({ section }) => section === line.section || !(isDisowned || part === "type"),
      );
      const mayBeRight =
        isData && isUnknown ? false : givesBoth || takers.some((each) => tellsOf(line, each));
      const isCertain = refused && isForTheName && !mayBeRight && (part !== "type" || tellsOf(line, group));
      return findingAt(line, group, {
        status: isCertain ? "confirmed" : "lead",
        wrong: namePattern(part, name).exec(line.words)?.[0] ?? null,
        instead: instead ? leafOf(instead) : null,
        evidence: {
          code: "name",
          part,
          name,
          instead,
          ...seen(group, instead ? worked : undefined),
          ...next,
        },
      });
    });
  });
}

/** The samples whose fault against the OpenAPI file a call repeats. This needs no later call that worked. */
function copiedFaults(
  group: CallGroup,
  { working, read, known }: Traffic,
  objectionsTo: (text: DocsText) => readonly Finding[],
): Observed[] {
  const { verb, path, message } = group.shape;
  const operation = known?.operations.get(`${verb} ${bare(path)}`);
  if (operation === undefined) return [];
  const sameRoute = working.filter(({ route }) => route === group.route);
  return read
    .before(group.first)
    .flatMap(objectionsTo)
    .flatMap((finding): Observed | [] => {
      const [spec] = finding.evidence;
      if (spec?.by !== "spec" || (spec.code !== "unknown" && spec.code !== "missing")) return [];
      const part = CALL_PARTS[spec.part];
      if (!part || spec.operation !== operation) return [];
      const sends = ({ shape }: CallGroup, name: string): boolean =>
        partsOf(shape).some(
          (each) => each.part === part && wordsOf(each.name).join() === wordsOf(name).join(),
        );
      const repeats = (each: CallGroup): boolean => sends(each, spec.name) === (spec.code === "unknown");
      if (!repeats(group)) return [];

      const meant = finding.instead ?? (spec.hint?.code === "only_required" ? spec.hint.name : null);
      const isAsked =
        meant !== null &&
        mentions(message, meant) &&
        !partsOf(group.shape).some(({ name }) => leafOf(name) === meant);
      const isNamed =
        mentions(message, spec.name) && (spec.code === "missing" || NO_SUCH_NAME.test(message ?? ""));
      const isRefused =
        REFUSALS[part].includes(group.status) && (isAsked || isNamed) && !sameRoute.some(repeats);
      const isPassedOver = group.worked && spec.code === "unknown" && finding.status === "confirmed";
      if (!isRefused && !isPassedOver) return [];
      const code = spec.code === "unknown" ? "name" : "lacked";
      return {
        ...finding,
        status: isRefused && (!spec.doubt || DOUBTS_OF_FILE.includes(spec.doubt)) ? "confirmed" : "lead",
        instead: isAsked ? finding.instead : null,
        evidence: [{ code, part, name: spec.name, ...seen(group, undefined) }],
        met: isRefused ? { calls: group.calls, steps: [], outcomes: [] } : undefined,
      };
    });
}

/** A name that the server asked for. It is a lead, as a page that the agent never opened may give it. */
function untaughtName(group: CallGroup, { working, read }: Traffic): Observed[] {
  const worked = working.find(({ route, last }) => route === group.route && last > group.first);
  if (group.worked || !worked) return [];
  const earlier = read.before(group.first);
  const lacked = partsOf(worked.shape).find(
    ({ part, name }) =>
      REFUSALS[part].includes(group.status) &&
      !has(group, part, name) &&
      mentions(group.shape.message, name) &&
      !earlier.some(({ text }) => mentions(text, name)),
  );
  const written = earlier.filter(({ generated }) => !generated);
  const [line] = lacked ? linesWithRoute(written, group) : [];
  if (!lacked || !line) return [];
  const evidence = { code: "untaught", ...lacked, ...seen(group, worked) } as const;
  return [findingAt(line, group, { kind: "missing", status: "lead", instead: lacked.name, evidence })];
}

function partsOf({
  query = [],
  fields = [],
  headers = [],
  auth,
  type,
}: CallShape): { part: CallPart; name: string }[] {
  const named = { parameter: query, field: fields, header: headers, scheme: [auth], type: [type] };
  return Object.entries(named).flatMap(([part, names]) =>
    names.flatMap((name) => (name && !name.endsWith("*") ? { part: part as CallPart, name } : [])),
  );
}

function has({ shape }: CallGroup, wanted: CallPart, name: string): boolean {
  return partsOf(shape).some(
    (each) => each.part === wanted && (each.name === name || each.name.startsWith(`${name}.`)),
  );
}

function addedTo(group: CallGroup, worked: CallGroup, wanted: CallPart): string[] {
  return partsOf(worked.shape).flatMap(({ part, name }) =>
    part === wanted && !has(group, part, name) ? name : [],
  );
}

/** The new name that stands where the old one stood: the one that the error asked for, or else the nearest. */
function counterpartOf(name: string, added: readonly string[], message?: string): string | undefined {
  const parentOf = (path: string): string => path.slice(0, -leafOf(path).length);
  const beside = added.filter((each) => parentOf(each) === parentOf(name));
  const asked = beside.filter((each) => mentions(message, each));
  return beside.length > 0 ? closest(name, asked.length > 0 ? asked : beside) : undefined;
}

function isAlike(a: string, b: string): boolean {
  return distance(a.toLowerCase(), b.toLowerCase()) <= Math.max(a.length, b.length) / 2;
}

/** The last fixed step of a path, by which its place in a line is found. */
function stepOf(path: string): string {
  return path.split("/").findLast((step) => /^[^{]/.test(step)) ?? path;
}

function wordsOf(name: string): string[] {
  return name.toLowerCase().match(/[\w-]+/g) ?? [];
}

function mentions(text: string | undefined, name: string): boolean {
  return new RegExp(`(?<![\\w-])${RegExp.escape(leafOf(name))}(?![\\w-])`, "i").test(text ?? "");
}

/** Whether a line's section is about this call. A common name means other things elsewhere. */
function tellsOf({ text, section }: DocsLine, group: CallGroup): boolean {
  return sectionsTelling
    .getOrInsertComputed(group, () => new Map())
    .getOrInsertComputed(text, () => new Set(linesWithRoute([text], group).map((line) => line.section)))
    .has(section);
}

const sectionsTelling = new WeakMap<CallGroup, Map<DocsText, Set<DocsLine[]>>>();

/** For a route that exists. */
function linesWithRoute(texts: readonly DocsText[], { shape: { verb, path } }: CallGroup): DocsLine[] {
  return linesWithPath(texts, path, [path]).filter((line) => (verbAt(line, stepOf(path)) ?? verb) === verb);
}

function seen(
  group: CallGroup,
  worked: CallGroup | undefined,
): Pick<TrafficEvidence, "by" | "call" | "message" | "worked"> {
  return {
    by: "traffic",
    call: callOf(group),
    message: group.shape.message,
    worked: worked && callOf(worked),
  };
}

function callOf({ route, status, shape }: CallGroup): CallSeen {
  return { route, status, sent: partsOf(shape) };
}

function findingAt(
  { text, number }: DocsLine,
  { calls, worked, shape }: CallGroup,
  found: Pick<Observed, "status" | "instead"> &
    Partial<Pick<Observed, "kind" | "wrong">> & { evidence: TrafficEvidence },
): Observed {
  const { kind = "wrong", wrong = null, evidence, instead } = found;
  const status =
    found.status === "confirmed" && mayBeMeant(text, number, wrong ?? stepOf(shape.path))
      ? "lead"
      : found.status;
  const met =
    worked && !evidence.worked ? undefined : { calls: worked ? [] : calls, steps: [], outcomes: [] };
  return { ...placeAt(text, number, wrong), kind, status, wrong, instead, evidence: [evidence], met };
}
