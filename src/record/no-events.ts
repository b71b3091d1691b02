import { type PdeskError, usageError } from "../system/error.ts";

const SERVE = "Give the log that `pdesk serve` wrote, such as html-only.log.";

/** The opening of a file, the likely cause, and the remedy. The first match wins. */
const CAUSES: [RegExp, string, string][] = [
  [
    /^\s*$/,
    "it is empty",
    "If it was piped or redirected, check that the command before it printed something.",
  ],
  [
    /^\p{Cc}\uFFFD|^PK\p{Cc}|^\(\uFFFD\/\uFFFD/u,
    "it looks compressed",
    "Unpack it, or pipe it in: `zcat FILE | pdesk score -`.",
  ],
  [/^(?:[^\0]\0){4}|^(?:\0[^\0]){4}/, "it looks like UTF-16 with no byte-order mark", "Save it as UTF-8."],
  [/\0/, "it is not a text file", SERVE],
  [
    /waiting for logs|Successfully created tail|"eventTimestamp"| - Ok @ /,
    "it is a wrangler tail capture, but the Worker logged no pdesk event while it ran",
    "Check that the Worker logs docs_request events, and start the tail before the agent.",
  ],
  [
    /"(?:sessionId|session_id|parentUuid|thread_id|session_meta)"|"ATIF-v/,
    "it looks like an agent's transcript, and fetches are counted from the server's log only",
    SERVE,
  ],
  [
    /^Sandbox\s+http|^\{"url":"[^"]*","log":/m,
    "it is what `pdesk serve` printed, not the log that it wrote",
    SERVE,
  ],
  [/"(?:GET|POST|HEAD) \S+ HTTP\//, "it looks like a web server's access log", SERVE],
];

/** Why a file that was given as a log holds no event. */
export function noEventsError(
  name: string,
  opening: string,
  damage: { line: number; problem: string } | undefined,
): PdeskError {
  if (damage) {
    const remedy = "Each event must be one line of JSON, as `pdesk serve` or JSON.stringify writes it.";
    return usageError(
      "no_events",
      `No readable pdesk event in ${name}, line ${damage.line}: ${damage.problem}; it is not counted.`,
      remedy,
    );
  }
  const [, cause, remedy] = CAUSES.find(([pattern]) => pattern.test(opening)) ?? [
    undefined,
    'no line holds an event such as {"evt":"docs_request",…}, so it is probably another program\'s output',
    SERVE,
  ];
  return usageError("no_events", `No pdesk event in ${name}: ${cause}.`, remedy);
}
