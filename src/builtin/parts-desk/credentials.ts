export const API_VERSION = "2026-01";
export const INTEGRATION_HEADER = "Partly-Integration-ID";

/** What the docs print. None of it opens anything but a sandbox. */
export const DEMO_CLIENT = { client_id: "pdesk_demo_client", client_secret: "pdesk_demo_secret" } as const;
export const DEMO_CODE = "pdesk_demo_code";
export const DEMO_SUPPLIER = {
  api_key: "pdesk_key_demo_supplier",
  integration_id: "e7f2b8c6-0d43-4a91-b5e8-3f1c6a9d0002",
} as const;

/** The log masks anything with one of these prefixes. */
export function newSecret(kind: "key" | "code" | "whsec"): string {
  return `pdesk_${kind}_${crypto.getRandomValues(new Uint8Array(20)).toHex()}`;
}
