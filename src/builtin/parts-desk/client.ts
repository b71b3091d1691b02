import type * as v from "valibot";
import { environmentError, reasonOf } from "../../system/error.ts";
import { asObject, asText } from "../../system/json.ts";
import { INTEGRATION_HEADER } from "./credentials.ts";
import { type Method, pathOf } from "./method.ts";

const TIMEOUT_MS = 10_000;

export interface Credentials {
  api_key: string;
  integration_id: string;
}

export type Client = <Input extends v.GenericSchema, Output extends v.GenericSchema>(
  method: Method<Input, Output>,
  input: v.InferInput<Input>,
  credentials?: Credentials,
) => Promise<v.InferOutput<Output>>;

/** Calls a sandbox on this machine over HTTP. `remedy` is what to tell the user if a call fails. */
export function apiClient(url: string, headers: Record<string, string>, remedy: string): Client {
  return async (method, input, credentials) => {
    const fail = (problem: string): Error =>
      environmentError("sandbox_call_failed", `${method.name} at ${url} failed: ${problem}.`, remedy);
    const auth = credentials && {
      authorization: `Bearer ${credentials.api_key}`,
      [INTEGRATION_HEADER]: credentials.integration_id,
    };
    const response = await fetch(url + pathOf(method), {
      method: "POST",
      headers: { "content-type": "application/json", ...headers, ...auth },
      body: JSON.stringify(input),
      proxy: false,
      signal: AbortSignal.timeout(TIMEOUT_MS),
    }).catch((error: unknown) => {
      throw fail(reasonOf(error));
    });
    const body: unknown = await response.json().catch(() => undefined);
    if (response.ok && body !== undefined) return body;
    throw fail(asText(asObject(body).message)?.replace(/\.$/, "") ?? `it answered ${response.status}`);
  };
}
