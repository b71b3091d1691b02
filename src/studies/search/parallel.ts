import Parallel, { APIConnectionError, APIError } from "parallel-web";
import * as v from "valibot";
import { environmentError, usageError } from "../../system/error.ts";
import { MIB, readBody } from "../../system/http/body.ts";
import { isLoopbackHost } from "../../system/http/hosts.ts";
import { parseJson } from "../../system/json.ts";
import { maskerFor } from "../../system/secrets/masker.ts";
import { decodeText } from "../../system/text/decode.ts";
import { failure, failureOfStatus, warningText } from "./failures.ts";
import type { SearchFailure } from "./format.ts";
import type { CallContext, Provider, ProviderPage, ProviderReply } from "./provider.ts";
import { PROVIDER_DOMAIN, type Redaction, redactionFor } from "./redaction.ts";
import { domainOf } from "./urls.ts";

const TIMEOUT_MS = 60_000;
const LARGEST_ANSWER = 16 * MIB;
const EXCERPT_CHARS = 2000;
const PAGE_CHARS = 30_000;
const MODES = { balanced: "basic", thorough: "advanced" } as const;

type Environment = Record<string, string | undefined>;

/** Without PARALLEL_API_KEY it throws exit 3. It makes no request. */
export function connectProvider(env: Environment = process.env, timeoutMs: number = TIMEOUT_MS): Provider {
  const key = keyIn(env);
  const base = baseUrlIn(env);
  const redaction = redactionFor(key, base);
  const isLocal = isLoopbackHost(base.hostname);
  const client = new Parallel({
    apiKey: key,
    baseURL: base.href,
    maxRetries: 0,
    logLevel: "off",
    // A redirect would carry the key elsewhere, and fetch sends again by itself when a reused connection drops.
    fetchOptions: { redirect: "manual", keepalive: false, ...(isLocal && { proxy: false }) },
  });

  async function call(
    send: (options: { signal: AbortSignal }) => { asResponse(): Promise<Response> },
    { runId, signal }: CallContext,
  ): Promise<ProviderReply> {
    // The SDK's own time limit ends with the headers.
    const deadline = AbortSignal.timeout(timeoutMs);
    try {
      const response = await send({
        signal: AbortSignal.any([deadline, ...(signal ? [signal] : [])]),
      }).asResponse();
      const bytes = await readBody(response, LARGEST_ANSWER);
      return readAnswer(bytes && parseJson(decodeText(bytes)), runId, redaction);
    } catch (error) {
      if (signal?.aborted) return { failure: failure("interrupted") };
      return { failure: deadline.aborted ? failure("timeout") : failureOf(error) };
    }
  }

  return {
    ...redaction,
    hermetic: domainOf(base.href) !== PROVIDER_DOMAIN,
    localStandIn: isLocal ? new URL(base.origin) : undefined,
    search: ({ queries, objective, depth, maxResults, after, onlyDomains, notDomains }, context) => {
      const policy = {
        ...(after && { after_date: after }),
        ...(onlyDomains?.length && { include_domains: [...onlyDomains] }),
        ...(notDomains?.length && { exclude_domains: [...notDomains] }),
      };
      const body = {
        search_queries: [...queries],
        objective,
        mode: MODES[depth],
        session_id: context.runId,
        advanced_settings: {
          max_results: maxResults,
          excerpt_settings: { max_chars_per_result: EXCERPT_CHARS },
          ...(Object.keys(policy).length > 0 && { source_policy: policy }),
        },
      };
      return call((options) => client.search(body, options), context);
    },
    open: ({ urls, objective }, context) => {
      const advanced_settings = {
        excerpt_settings: { max_chars_per_result: EXCERPT_CHARS },
        full_content: { max_chars_per_result: PAGE_CHARS },
      };
      const body = { urls: [...urls], objective, session_id: context.runId, advanced_settings };
      return call((options) => client.extract(body, options), context);
    },
    refuseKeyIn(variables) {
      const masker = maskerFor([{ name: "key", value: key }]);
      const [name] =
        Object.entries(variables).find(([, value = ""]) => masker.find(Buffer.from(value)).length > 0) ?? [];
      if (name === undefined) return;
      const remedy = "Leave it out: pdesk makes the searches, so that each one is in its ledger.";
      throw usageError("key_passed_on", `${name} would hand on the search key.`, remedy);
    },
  };
}

/** For a run with the web off, which needs no key, and must still not give one away. */
export function redactionIn(env: Environment = process.env): Redaction {
  return redactionFor(env.PARALLEL_API_KEY?.trim(), baseUrlIn(env));
}

function keyIn(env: Environment): string {
  const key = env.PARALLEL_API_KEY?.trim();
  if (key && /^[\x21-\x7e]+$/.test(key)) return key;
  throw environmentError(
    "no_search_key",
    key
      ? "PARALLEL_API_KEY holds a space or a character that no key has."
      : "PARALLEL_API_KEY is not set, so the web cannot be searched.",
    "Set it to a key from https://platform.parallel.ai.",
  );
}

function baseUrlIn(env: Environment): URL {
  const url = URL.parse(env.PARALLEL_BASE_URL?.trim() || `https://api.${PROVIDER_DOMAIN}`);
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password && !url.search) return url;
  const remedy = "Give one such as http://127.0.0.1:9000, or unset it to use the live provider.";
  throw usageError("bad_base_url", "PARALLEL_BASE_URL is not a plain http or https URL.", remedy);
}

function failureOf(error: unknown): SearchFailure {
  if (error instanceof APIError && !(error instanceof APIConnectionError) && error.status)
    return failureOfStatus(error.status);
  return failure("unreachable");
}

const Result = v.object({
  url: v.string(),
  title: v.nullish(v.string()),
  publish_date: v.nullish(v.string()),
  excerpts: v.nullish(v.array(v.string())),
  full_content: v.nullish(v.string()),
});

/** What is read of an answer from `/v1/search` or `/v1/extract`. The SDK passes on whatever came. */
const Answer = v.object({
  results: v.array(Result),
  errors: v.nullish(v.array(v.object({ url: v.string(), http_status_code: v.nullish(v.number()) }))),
  session_id: v.nullish(v.string()),
  usage: v.nullish(v.array(v.object({ name: v.string(), count: v.number() }))),
  warnings: v.nullish(v.array(v.object({ message: v.string() }))),
});

/** The provider's answer in pdesk's terms, with nothing in it that tells who gave it. */
function readAnswer(body: unknown, runId: string, { redact, leaksIn }: Redaction): ProviderReply {
  const parsed = v.safeParse(Answer, body);
  if (!parsed.success) return { failure: failure("malformed") };
  const { results, errors, session_id, usage, warnings } = parsed.output;
  const clean = (text: string): string => redact(text.replaceAll(runId, "[run]"));
  const usable = results.filter(
    ({ url }) => /^https?:$/.test(URL.parse(url)?.protocol ?? "") && redact(url) === url,
  );
  const lost = results.length - usable.length;
  return {
    sources: usable.map(
      (result): ProviderPage => ({
        url: result.url,
        title: result.title ? clean(result.title) : null,
        date: dayOf(result.publish_date),
        excerpts: (result.excerpts ?? []).map(clean).filter((excerpt) => excerpt.trim() !== ""),
        ...(result.full_content && { content: clean(result.full_content) }),
      }),
    ),
    unopened: (errors ?? []).map(({ url, http_status_code: status }) => ({
      url: clean(url),
      reason: status ? `it answered HTTP ${status}` : "it could not be fetched",
    })),
    sessionIsRun: session_id === runId,
    usage: usage?.map(({ name, count }) => ({ name: clean(name), count })) ?? null,
    warnings: [
      ...(warnings ?? []).map(({ message }) =>
        leaksIn(message).includes("raw payload") ? warningText({ code: "withheld_warning" }) : clean(message),
      ),
      ...(lost > 0 ? [warningText({ code: "uncitable_results", results: lost })] : []),
    ],
  };
}

function dayOf(text: string | null | undefined): string | null {
  const day = /^\d{4}-\d\d-\d\d/.exec(text ?? "")?.[0];
  return day && !Number.isNaN(Date.parse(day)) ? day : null;
}
