import * as v from "valibot";
import { failure } from "./failures.ts";
import type { Redaction, Reply, Source } from "./provider.ts";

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
export function readAnswer(body: unknown, runId: string, { redact, leaksIn }: Redaction): Reply {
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
      (result): Source => ({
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
        leaksIn(message).includes("raw payload") ? "The provider warned about the request." : clean(message),
      ),
      ...(lost > 0 ? [`Results left out for an address that cannot be cited: ${lost}.`] : []),
    ],
  };
}

function dayOf(text: string | null | undefined): string | null {
  const day = /^\d{4}-\d\d-\d\d/.exec(text ?? "")?.[0];
  return day && !Number.isNaN(Date.parse(day)) ? day : null;
}
