import { asText } from "../../../system/json.ts";
import type { Scheme } from "./scheme.ts";
import { timedHeader } from "./timed-header.ts";

const { sentAtOf, ...signing } = timedHeader("paddle-signature", {
  time: "ts=",
  signature: "h1=",
  between: ";",
  beforeBody: ":",
});

/** Paddle Billing: `ts=SECONDS;h1=HEX`. */
export const paddle: Scheme = {
  name: "paddle",
  ...signing,

  sample: ({ id, sentAt }) => ({
    event_type: "pdesk.probe",
    occurred_at: new Date(sentAt).toISOString(),
    data: { id },
  }),
  stamped: (event, { id }) => ({ ...event, event_id: `evt_${id}`, notification_id: `ntf_${id}` }),
  identify: (event, headers) => ({
    id: asText(event.event_id),
    type: asText(event.event_type),
    sentAt: sentAtOf(headers),
  }),
};
