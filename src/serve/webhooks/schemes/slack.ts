import { asObject, asText, parseJson } from "../../../system/json.ts";
import { isSeconds, labelled, type Scheme, toSeconds } from "./scheme.ts";

const HEADER = "x-slack-signature";
const TIME_HEADER = "x-slack-request-timestamp";

/** Slack: `v0=HEX` over `v0:SECONDS:` and the body. Events are JSON, and commands and interactions are forms. */
export const slack: Scheme = {
  name: "slack",
  signatureHeader: HEADER,
  keyEncoding: "utf8",
  // Bolt refuses an old timestamp and accepts any in the future.
  window: "past",
  rotates: false,
  forms: "sometimes",

  sample: ({ id, sentAt }) => ({
    type: "event_callback",
    team_id: "T0PDESK",
    api_app_id: "A0PDESK",
    event: { type: "pdesk_probe" },
    event_id: id,
    event_time: Number(toSeconds(sentAt)),
  }),
  stamped: (event, { id }) => ({ ...event, ["trigger_id" in event ? "trigger_id" : "event_id"]: id }),
  preamble: ({ sentAt }) => `v0:${toSeconds(sentAt)}:`,
  headers: ({ sentAt }, [mac]) => ({
    [TIME_HEADER]: toSeconds(sentAt),
    [HEADER]: `v0=${mac?.toString("hex") ?? ""}`,
  }),

  digestEncoding: "hex",
  claims(header, headers) {
    const seconds = headers.get(TIME_HEADER);
    if (!isSeconds(seconds))
      return { problem: `the ${TIME_HEADER} header is missing or not in Unix seconds` };
    return { preamble: `v0:${seconds}:`, signatures: labelled([header], "v0=") };
  },
  identify(body, headers) {
    const event = typeof body.payload === "string" ? asObject(parseJson(body.payload)) : body;
    return {
      id: asText(event.event_id ?? event.trigger_id),
      type: asText(asObject(event.event).type ?? event.type ?? event.command),
      sentAt: Number(headers.get(TIME_HEADER)) * 1000,
      challenge: event.type === "url_verification" ? asText(event.challenge) : undefined,
    };
  },
};
