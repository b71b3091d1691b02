import * as v from "valibot";
import { MIB, readBody } from "../../system/http/body.ts";
import { parseJson } from "../../system/json.ts";
import { decodeText } from "../../system/text/decode.ts";
import type { SearchFailure } from "../search/format.ts";
import { type Redaction, redactionFor } from "../search/redaction.ts";
import type { CallResult, SearchSession } from "../search/session.ts";
import { type RelayRefusal, relayRefusalText } from "./show/messages.ts";

/** Well above any target, so that overspending is measured, and a loop is still stopped. */
const MOST_CALLS = 20;
const STATUSES: Partial<Record<SearchFailure["kind"], number>> = {
  auth: 401,
  credit: 402,
  rejected: 422,
  rate_limit: 429,
  timeout: 504,
};

const Texts = v.array(v.string());
const shared = { objective: v.nullish(v.string()), session_id: v.nullish(v.string()) };
const Policy = v.object({
  after_date: v.nullish(v.string()),
  include_domains: v.nullish(Texts),
  exclude_domains: v.nullish(Texts),
});
const Search = v.object({
  ...shared,
  search_queries: Texts,
  mode: v.nullish(v.string(), "advanced"),
  advanced_settings: v.nullish(
    v.object({ max_results: v.nullish(v.number()), source_policy: v.nullish(Policy) }),
  ),
});
const Extract = v.object({ ...shared, urls: Texts });

/**
 * A local copy of the provider's API, for a subject that searches by itself. The subject gets a made-up key,
 * and each of its calls is passed on and entered in the ledger.
 */
interface Relay {
  /** The variables that point the provider's SDK here. */
  variables(origin: string): Record<string, string>;
  /** To that system, the made-up key and this address are the provider's. */
  redaction(origin: string): Redaction;
  answer(request: Request): Promise<Response>;
  /** Whether each call so far carried the run's id as its session id. */
  keptSession(): boolean;
  /** Each reason for which a call was refused, once. */
  refusals: Map<RelayRefusal["code"], RelayRefusal>;
}

/** Without a session, the web is off. */
export function openRelay(session: SearchSession | undefined): Relay {
  const [key, runId] = [crypto.randomUUID(), crypto.randomUUID()];
  const refusals: Relay["refusals"] = new Map();
  const failed = new Set<string>();
  let keptSession = true;
  const refuse = (status: number, refusal: RelayRefusal): Response => {
    refusals.set(refusal.code, refusal);
    return error(status, relayRefusalText(refusal));
  };

  async function answer(request: Request): Promise<Response> {
    if (request.headers.get("x-api-key") !== key) return refuse(401, { code: "wrong_key" });
    if (!session) return refuse(403, { code: "web_off" });
    const schema = { "/v1/search": Search, "/v1/extract": Extract }[new URL(request.url).pathname];
    if (!schema) return refuse(404, { code: "unknown_path" });
    const parsed = v.safeParse(schema, parseJson(decodeText(await readBody(request, MIB))));
    if (!parsed.success) return refuse(422, { code: "invalid_request" });
    const { session_id, ...asked } = parsed.output;
    if (failed.has(JSON.stringify(asked))) return refuse(409, { code: "repeats_failure" });
    if (session.ledger.calls.length >= MOST_CALLS)
      return refuse(429, { code: "too_many_calls", most: MOST_CALLS });

    keptSession &&= session_id === runId;
    const { call, found, unopened } = await passOn(session, parsed.output);
    if (call.failure) {
      failed.add(JSON.stringify(asked));
      return error(STATUSES[call.failure.kind] ?? 502, call.failure.reason);
    }
    return Response.json({
      [call.kind === "open" ? "extract_id" : "search_id"]: call.id,
      session_id: session_id ?? runId,
      results: found.map(({ id, url, title, date, excerpts, content }) => ({
        ...{ url, title, excerpts },
        publish_date: date,
        full_content: content,
        evidence_id: id,
      })),
      errors: unopened.map(({ url, reason }) => ({ url, error_type: "fetch_error", content: reason })),
      usage: call.usage,
      warnings: call.warnings.map((message) => ({ type: "warning", message })),
    });
  }

  return {
    answer,
    refusals,
    keptSession: () => keptSession,
    variables: (origin) => ({ PARALLEL_BASE_URL: origin, PARALLEL_API_KEY: key, PDESK_RUN_ID: runId }),
    redaction(origin) {
      const { leaksIn, redact } = redactionFor(key, new URL(origin));
      return { leaksIn, redact: (text) => redact(text.replaceAll(runId, "[run]")) };
    },
  };
}

function passOn(
  session: SearchSession,
  asked: v.InferOutput<typeof Search | typeof Extract>,
): Promise<CallResult> {
  const objective = asked.objective ?? undefined;
  if ("urls" in asked) return session.open({ urls: asked.urls, objective });
  const { max_results, source_policy: policy } = asked.advanced_settings ?? {};
  return session.search({
    objective,
    queries: asked.search_queries,
    depth: asked.mode === "advanced" ? "thorough" : "balanced",
    maxResults: max_results ?? 10,
    after: policy?.after_date ?? undefined,
    onlyDomains: policy?.include_domains ?? undefined,
    notDomains: policy?.exclude_domains ?? undefined,
  });
}

/** The header turns off the retries of the provider's SDKs. */
function error(status: number, message: string): Response {
  return Response.json(
    { type: "error", error: { message } },
    { status, headers: { "x-should-retry": "false" } },
  );
}
