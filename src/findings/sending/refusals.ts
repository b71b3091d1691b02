import type { DocsText } from "../../record/formats/docs-text.ts";
import type { Finding } from "../../record/formats/finding.ts";
import type {
  RefusalMeaning,
  SampleEvidence,
  SampleUnchecked,
} from "../../record/formats/sample-evidence.ts";
import { asObject, asText, parseJson } from "../../system/json.ts";
import { maskKeys } from "../../system/secrets/mask.ts";
import { oneLine, shortened } from "../../system/text/short-text.ts";
import { linesOf, placeAt } from "../place.ts";
import type { DocRequest, Parameter } from "../requests/doc-request.ts";
import type { SampleValue } from "../requests/sample-value.ts";
import { HEADING, isOnPurpose } from "../spec/on-purpose.ts";
import type { Answer } from "./test-server.ts";

const LONGEST_MESSAGE = 200;
/** An answer this short, such as "Bad Request", has no room for a reason of its own. */
const SHORTEST_REASON = 80;
const LINES_BEFORE = 5;
const LINES_AFTER = 12;
/** The statuses by which a server says that a request is badly formed. */
const MALFORMED = [400, 415, 422];
/** A value that has to come from the server, so that a page can only show an example of it. */
const ISSUED =
  /(?:^|[_-])(?:u?u?id|ids|token|key|code|secret|cursor)s?$|[a-z](?:Ids?|Uids?|Token|Key|Code|Secret|Cursor)$/;
const ABOUT_STATE =
  /already|\bexists?\b|not found|no such|duplicate|\btaken\b|expired|in the past|in the future|\benabl|disabled/i;
const ABOUT_FORM = /\b(?:missing|required|must|should|expected|invalid|not allowed|not a valid)\b/i;
const ABOUT_UNKNOWN = /\b(?:unknown|unrecogni[sz]ed|unexpected|unsupported)\b/i;
/** A key of an answer in JSON that is the answer's own, and names nothing in the request. */
const OWN_KEY = /"(?:type|code|message|errors?|status|title|detail|link|name|field)"\s*:/g;

/** A request that the test server answered with a status from 400 to 499. */
export interface Refusal extends Answer {
  docs: DocsText;
  request: DocRequest;
  /** The OpenAPI file has its operation, and nothing against it. */
  isDescribed: boolean;
  /** No header was left with a placeholder. */
  isFilled: boolean;
  /** It was sent with a key that the server issued. */
  isSignedIn: boolean;
  /** Whether the path has no example id, or only one that the server knows. */
  hasRealPath(disagreement?: Finding): Promise<boolean>;
}

/** Whether a refusal is for what the OpenAPI file objects to, and not for something else. */
export async function confirms(refusal: Refusal, finding: Finding): Promise<boolean> {
  const { status, text } = refusal;
  const [spec] = finding.evidence;
  if (spec?.by !== "spec" || showsError(refusal)) return false;
  if (spec.code === "no_path" || spec.code === "no_verb")
    return status === 405 || (status === 404 && (await refusal.hasRealPath(finding)));
  if (status === 401) return refusal.isSignedIn && "part" in spec && spec.part === "header";
  if (!MALFORMED.includes(status)) return false;
  const name = "name" in spec ? spec.name.split(/[.[\]]+/).findLast(Boolean) : undefined;
  if ([name, finding.wrong, finding.instead].some((word) => word && names(text, word))) return true;
  const givesNoReason = text.length <= SHORTEST_REASON && namedIn(refusal).length === 0;
  return givesNoReason && finding.status === "confirmed" && !excuseOf(refusal);
}

/** What a refusal says by itself, where it is not for what the OpenAPI file objects to. */
export function refusalFinding(refusal: Refusal): Finding[] | SampleUnchecked {
  const { docs, request, status, text, isDescribed } = refusal;
  const excuse = excuseOf(refusal);
  if (excuse) return excuse;
  const named = namedIn(refusal).find(({ name }) => !ISSUED.test(name));
  const isUnknown = status === 405 || ABOUT_UNKNOWN.test(text);
  const isPlain =
    status === 405 || status === 415 || (named !== undefined && (isUnknown || ABOUT_FORM.test(text)));
  const meaning = isUnknown && isDescribed ? "other_version" : isPlain ? "plain" : "may_be_state";
  const line = (status === 405 ? request.verbLine : named?.line) ?? request.line;
  return [
    {
      ...placeAt(docs, line, named?.name),
      kind: "wrong",
      status: meaning === "plain" ? "confirmed" : "lead",
      wrong: null,
      instead: null,
      evidence: [refusalEvidence(refusal, meaning)],
    },
  ];
}

export function refusalEvidence({ status, text }: Answer, meaning: RefusalMeaning): SampleEvidence {
  const stated = [asObject(parseJson(text))].flatMap((answer) => [answer, asObject(answer.error)]);
  const words =
    stated.map(({ message }) => asText(message)).find(Boolean) ?? (/^\s*</.test(text) ? "" : text);
  return {
    by: "sample",
    code: "refused",
    status,
    meaning,
    message: shortened(oneLine(maskKeys(words)), LONGEST_MESSAGE),
  };
}

/** The parts of the request that the answer names. The first is what it is about, and the rest may be a list of choices. */
function namedIn({ request, text }: Refusal): Pick<Parameter, "name" | "line">[] {
  return valuesOf(request)
    .map((value) => ({ value, at: placeOf(text, value.name) }))
    .filter(({ at }) => at !== -1)
    .sort((a, b) => a.at - b.at)
    .map(({ value }) => value);
}

/** Why a refusal is not held against the page. */
function excuseOf(refusal: Refusal): SampleUnchecked | undefined {
  const { request, status, text, isFilled } = refusal;
  if (showsError(refusal)) return "shows_error";
  if (status === 405 || status === 415) return undefined;
  if (status === 401 || status === 403) return "key";
  if (!MALFORMED.includes(status) || ABOUT_STATE.test(text)) return "state";
  const values = valuesOf(request);
  const [named] = namedIn(refusal);
  if (named) return ISSUED.test(named.name) ? "state" : undefined;
  if (!isFilled) return "key";
  const steps = request.address.text
    .split("/")
    .filter((step) => /\d/.test(step) && !/^v\d+$|[.:]/.test(step));
  return values.some(({ name }) => ISSUED.test(name)) ||
    steps.some((step) => step.length > 2 && names(text, step))
    ? "state"
    : undefined;
}

/** Whether the page shows the request as a mistake, or gives the status that came close to it. */
function showsError({ docs, request, status }: Refusal): boolean {
  const lines = linesOf(docs);
  const before = lines.slice(Math.max(0, request.line - 1 - LINES_BEFORE), request.line - 1);
  const after = lines.slice(request.lastLine, request.lastLine + LINES_AFTER);
  const near = [before.reverse(), after].flatMap((side) => {
    const end = side.findIndex((line) => HEADING.test(line));
    return end === -1 ? side : side.slice(0, end);
  });
  return isOnPurpose(docs, request.line, null) || names(near.join("\n"), String(status));
}

/** The parameters and fields of a request, at any depth. */
function valuesOf({ query, body }: DocRequest): Pick<Parameter, "name" | "line">[] {
  const within = (value: SampleValue | undefined): Pick<Parameter, "name" | "line">[] => {
    if (value?.kind === "array") return value.items.flatMap(within);
    return value?.kind === "object" ? value.fields.flatMap((field) => [...within(field.value), field]) : [];
  };
  return [...query, ...within(body?.value)];
}

function names(text: string, word: string): boolean {
  return placeOf(text, word) !== -1;
}

function placeOf(text: string, word: string): number {
  return text.replace(OWN_KEY, "").search(new RegExp(String.raw`(?<![\w-])${RegExp.escape(word)}(?![\w-])`));
}
