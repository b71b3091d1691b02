import { createHmac } from "node:crypto";

export const NONE = ["--docs-mode", "none"];
export const isSigned = ({ headers, bytes }, secret) =>
  headers.get("partly-hmac-sha256") === createHmac("sha256", secret).update(bytes).digest("base64");
