import { asText } from "../../../system/json.ts";
import { labelled, type Scheme } from "./scheme.ts";

const HEADER = "x-hub-signature-256";

/** GitHub: `sha256=HEX` over the body alone. Neither a time nor the delivery id is signed. */
export const github: Scheme = {
  name: "github",
  signatureHeader: HEADER,
  keyEncoding: "utf8",
  window: "none",
  rotates: false,

  sample: ({ id }) => ({ zen: `pdesk probe ${id}`, hook_id: 1 }),
  stamped: (event) => event,
  preamble: () => "",
  headers: ({ id }, [mac]) => ({
    "x-github-delivery": id,
    "x-github-event": "ping",
    [HEADER]: `sha256=${mac?.toString("hex") ?? ""}`,
  }),

  digestEncoding: "hex",
  claims: (header) => ({ preamble: "", signatures: labelled([header], "sha256=") }),
  identify: (_event, headers) => ({
    id: asText(headers.get("x-github-delivery")),
    type: asText(headers.get("x-github-event")),
    sentAt: undefined,
  }),
};
