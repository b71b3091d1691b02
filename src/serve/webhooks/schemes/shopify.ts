import { asText } from "../../../system/json.ts";
import type { Scheme } from "./scheme.ts";

/** Shopify: base64 over the body alone. Its Events deliveries have `shopify` as the prefix of their headers. */
export function shopify(prefix = "x-shopify"): Scheme {
  const signatureHeader = `${prefix}-hmac-sha256`;
  return {
    name: "shopify",
    signatureHeader,
    keyEncoding: "utf8",
    // A header gives a time, but it is not signed, and a retry keeps the first one.
    window: "none",
    rotates: false,

    sample: ({ id, sentAt }) => ({ id: sentAt, note: `pdesk probe ${id}` }),
    stamped: (event) => event,
    preamble: () => "",
    headers: ({ id }, [mac]) => ({
      [`${prefix}-topic`]: "pdesk/probe",
      [`${prefix}-shop-domain`]: "pdesk-probe.myshopify.com",
      [`${prefix}-api-version`]: "2026-01",
      [`${prefix}-webhook-id`]: id,
      [`${prefix}-event-id`]: id,
      [signatureHeader]: mac?.toString("base64") ?? "",
    }),

    digestEncoding: "base64",
    claims: (header) => ({ preamble: "", signatures: [header] }),
    identify: (_event, headers) => ({
      id: asText(headers.get(`${prefix}-webhook-id`) ?? headers.get(`${prefix}-event-id`)),
      type: asText(headers.get(`${prefix}-topic`)),
      sentAt: undefined,
    }),
  };
}
