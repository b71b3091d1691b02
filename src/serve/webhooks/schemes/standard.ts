import { asText } from "../../../system/json.ts";
import { isSeconds, labelled, type Scheme, toSeconds } from "./scheme.ts";

/** Standard Webhooks. Svix is the same scheme with `svix` as the prefix of its three headers. */
export function standard(prefix = "webhook"): Scheme {
  const idHeader = `${prefix}-id`;
  const timeHeader = `${prefix}-timestamp`;
  const signatureHeader = `${prefix}-signature`;
  return {
    name: "standard",
    signatureHeader,
    keyEncoding: "base64",
    window: "both",
    rotates: true,

    sample: ({ id, sentAt }) => ({
      type: "pdesk.probe",
      timestamp: new Date(sentAt).toISOString(),
      data: { id },
    }),
    stamped: (event) => event,
    preamble: ({ id, sentAt }) => `${id}.${toSeconds(sentAt)}.`,
    headers: ({ id, sentAt }, macs) => ({
      [idHeader]: id,
      [timeHeader]: toSeconds(sentAt),
      [signatureHeader]: macs.map((mac) => `v1,${mac.toString("base64")}`).join(" "),
    }),

    digestEncoding: "base64",
    claims(header, headers) {
      const id = headers.get(idHeader);
      const seconds = headers.get(timeHeader);
      if (!id) return { problem: `missing ${idHeader} header` };
      if (!isSeconds(seconds))
        return { problem: `the ${timeHeader} header is missing or not in Unix seconds` };
      return { preamble: `${id}.${seconds}.`, signatures: labelled(header.split(" "), "v1,") };
    },
    identify: (event, headers) => ({
      id: asText(headers.get(idHeader)),
      type: asText(event.type),
      sentAt: Number(headers.get(timeHeader)) * 1000,
    }),
  };
}
