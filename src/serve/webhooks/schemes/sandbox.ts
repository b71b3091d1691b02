import * as v from "valibot";
import { asText } from "../../../system/json.ts";
import { type Envelope, SIGNATURE_HEADER } from "../envelope.ts";
import type { Scheme } from "./scheme.ts";

/** `Date.parse` alone would read a time with no zone as local, and accept many other forms. */
const Timestamp = v.pipe(v.string(), v.isoTimestamp(), v.transform(Date.parse), v.finite());

/** The built-in mock's scheme: only the body is signed, and the id and time are inside it. */
export const sandbox: Scheme = {
  name: "sandbox",
  signatureHeader: SIGNATURE_HEADER,
  keyEncoding: "utf8",
  window: "both",
  rotates: false,

  sample: ({ id, sentAt }) =>
    ({
      message_id: id,
      event_type: "pdesk.probe",
      timestamp: new Date(sentAt).toISOString(),
      event_timestamp: new Date(sentAt).toISOString(),
      api_version: "2026-01",
      integration_id: "pdesk_probe",
      organization_id: "pdesk_probe",
      payload: { id },
    }) satisfies Envelope,
  stamped: (event, { id, sentAt }) => ({
    ...event,
    message_id: id,
    timestamp: new Date(sentAt).toISOString(),
  }),
  preamble: () => "",
  headers: (_stamp, [mac]) => ({ [SIGNATURE_HEADER]: mac?.toString("base64") ?? "" }),

  digestEncoding: "base64",
  claims: (header) => ({ preamble: "", signatures: [header] }),
  identify(event) {
    const id = asText(event.message_id);
    if (id === undefined) return { problem: "the body is not a JSON object with a message_id" };
    const time = v.safeParse(Timestamp, event.timestamp);
    if (!time.success) return { problem: "the body has no RFC 3339 timestamp" };
    return { id, type: asText(event.event_type), sentAt: time.output };
  },
};
