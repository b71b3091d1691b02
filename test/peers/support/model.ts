import { BEDROCK, CHAT, callAmong, GEMINI, GEMINI_WHOLE, MESSAGES, RESPONSES } from "./wire.ts";

/** By the last word of a request's path. Vertex AI has `streamRawPredict`. */
const WIRES = {
  messages: MESSAGES,
  streamRawPredict: MESSAGES,
  "invoke-with-response-stream": BEDROCK,
  responses: RESPONSES,
  completions: CHAT,
  streamGenerateContent: GEMINI,
  generateContent: GEMINI_WHOLE,
};
/** Gemini CLI asks a small model how hard a request is, to choose the model for it. */
const ROUTING = JSON.stringify({ complexity_reasoning: "Scripted.", complexity_score: 90 });
const ERRORS = {
  400: "invalid_request_error",
  401: "authentication_error",
  429: "rate_limit_error",
  500: "api_error",
};

/**
 * A scripted model on loopback. A request whose text holds a script's name gets that script's next step, and any
 * other gets the script `otherwise`. Steps: `{ shell }`, `{ mcp, input, server }`, `{ tool, input }`, `{ delegate }`, `{ say }`, `{ hang }`
 * and `{ status }`. A step with `failsOnce` is refused with that status the first time, and one
 * with `failsAttempt` for as long as the first attempt lasts. `message` and `error` shape a refusal, and once a
 * step that `lasts` is reached, it answers every request. A function makes its step from the text of the request.
 */
export function scriptedModel(scripts, routes = {}) {
  const requests = [];
  const failed = new Set();
  const firstAttempts = new Map();
  let lasting: object | undefined;
  const server = Bun.serve({
    hostname: "127.0.0.1",
    port: 0,
    idleTimeout: 0,
    routes,
    async fetch(request) {
      const { pathname: path } = new URL(request.url);
      const wire = WIRES[path.split(/[/:]/).at(-1)];
      if (!wire || request.method !== "POST") return Response.json({}, { status: 404 });
      const raw = await request.bytes();
      const body = JSON.parse(
        Buffer.from(
          request.headers.get("content-encoding") === "zstd" ? Bun.zstdDecompressSync(raw) : raw,
        ).toString(),
      );
      body.model ??= /models\/([^:]+):/.exec(path)?.[1];
      const conversation = body.messages ?? body.input ?? body.contents;
      const asked = JSON.stringify(conversation.filter(({ role }) => role === "user"));
      const name = Object.keys(scripts).find((each) => asked.includes(each)) ?? "otherwise";
      const script = scripts[name] ?? [{ say: "OK" }];
      const next = lasting ?? script[Math.min(wire.callsSoFar(body), script.length - 1)];
      const step = typeof next === "function" ? next(asked) : next;
      if (step.lasts) lasting = step;
      const key =
        ["x-api-key", "x-goog-api-key", "authorization"]
          .map((header) => request.headers.get(header))
          .find(Boolean) ?? null;
      const seen = { name, key, path, headers: request.headers, body, tokens: 0 };
      const id = requests.push(seen);

      const used = { input: 100 + id, cached: 1000, output: 30 + id };
      const answer = (reply) => {
        seen.tokens = used.input + used.cached + used.output;
        return wire.stream(reply, used, id, body.model);
      };
      if (wire === GEMINI_WHOLE) return answer({ text: ROUTING });
      if (step.hang)
        return new Promise((resolve) =>
          request.signal.addEventListener("abort", () => resolve(new Response())),
        );
      // The first call's id tells one attempt from the one that replaces it.
      const attempt = /(?:toolu|call)_\d+/.exec(JSON.stringify(conversation))?.[0];
      if (!firstAttempts.has(step)) firstAttempts.set(step, attempt);
      const once = failed.has(step) ? undefined : step.failsOnce;
      const status =
        step.status ?? (firstAttempts.get(step) === attempt ? step.failsAttempt : undefined) ?? once;
      failed.add(step);
      if (status) {
        const error = {
          ...(body.contents && { code: status }),
          type: ERRORS[status],
          message: step.message ?? "The script says no.",
          ...step.error,
        };
        return Response.json({ type: "error", error }, { status });
      }
      return answer(
        "say" in step ? { text: step.say } : { call: callAmong(body, step) ?? wire.call(step, body) },
      );
    },
  });
  const of = (...names) => requests.filter(({ name }) => names.includes(name));
  return {
    url: server.url.origin,
    requests,
    of,
    /** All that it reported for these scripts. */
    tokens: (...names) => of(...names).reduce((sum, { tokens }) => sum + tokens, 0),
    [Symbol.dispose]: () => server.stop(true),
  };
}

/** The tools that a request offers. Claude Code only names, in a message, those that are behind its tool search. */
export function toolsOf({ body }) {
  const named =
    /before calling them:((?:\\n[\w-]+)+)/.exec(JSON.stringify(body))?.[1].split("\\n").slice(1) ?? [];
  return [...body.tools.map(({ name, type }) => name ?? type), ...named];
}
