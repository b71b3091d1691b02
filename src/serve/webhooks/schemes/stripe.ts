import { asText } from "../../../system/json.ts";
import { type Scheme, toSeconds } from "./scheme.ts";
import { timedHeader } from "./timed-header.ts";

const { sentAtOf, ...signing } = timedHeader("stripe-signature", {
  time: "t=",
  signature: "v1=",
  between: ",",
  beforeBody: ".",
});

/** Stripe: `t=SECONDS,v1=HEX`. The key is the whole secret, `whsec_` included. */
export const stripe: Scheme = {
  name: "stripe",
  ...signing,

  sample: ({ id, sentAt }) => ({
    id,
    object: "event",
    type: "pdesk.probe",
    created: Number(toSeconds(sentAt)),
    livemode: false,
    data: { object: { id } },
  }),
  stamped: (event, { id }) => ({ ...event, id: `evt_${id}` }),
  identify: (event, headers) => ({
    id: asText(event.id),
    type: asText(event.type),
    sentAt: sentAtOf(headers),
  }),
};
