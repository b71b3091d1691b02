import { asText } from "../../../system/json.ts";
import { isSeconds, labelled, type Scheme, toSeconds } from "./scheme.ts";

const HEADER = "stripe-signature";

function values(header: string | null, label: string): string[] {
  return labelled(
    (header ?? "").split(",").map((item) => item.trim()),
    label,
  );
}

/** Stripe: `t=SECONDS,v1=HEX`. The key is the whole secret, `whsec_` included. */
export const stripe: Scheme = {
  name: "stripe",
  signatureHeader: HEADER,
  keyEncoding: "utf8",
  // Stripe's own library refuses an old timestamp and accepts any in the future.
  window: "past",
  rotates: true,

  sample: ({ id, sentAt }) => ({
    id,
    object: "event",
    type: "pdesk.probe",
    created: Number(toSeconds(sentAt)),
    livemode: false,
    data: { object: { id } },
  }),
  stamped: (event, { id }) => ({ ...event, id: `evt_${id}` }),
  preamble: ({ sentAt }) => `${toSeconds(sentAt)}.`,
  headers: ({ sentAt }, macs) => ({
    [HEADER]: [`t=${toSeconds(sentAt)}`, ...macs.map((mac) => `v1=${mac.toString("hex")}`)].join(","),
  }),

  digestEncoding: "hex",
  claims(header) {
    const [seconds] = values(header, "t=");
    if (!isSeconds(seconds)) return { problem: `the ${HEADER} header has no t= timestamp in Unix seconds` };
    return { preamble: `${seconds}.`, signatures: values(header, "v1=") };
  },
  identify: (event, headers) => ({
    id: asText(event.id),
    type: asText(event.type),
    sentAt: Number(values(headers.get(HEADER), "t=")[0]) * 1000,
  }),
};
