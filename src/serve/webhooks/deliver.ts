import { reasonOf } from "../../system/error.ts";
import { type Boundary, refusalText } from "./boundary.ts";
import { dial, type Resolve } from "./dial.ts";
import { SIGNATURE_HEADER, signBody } from "./envelope.ts";

const TIMEOUT_MS = 10_000;

export type DeliveryAttempt =
  | { kind: "answered"; status: number }
  | { kind: "unreachable"; reason: string }
  | { kind: "refused"; reason: string };

export interface OutgoingDelivery {
  url: string;
  secret: string;
  body: string;
  boundary: Boundary;
  signal: AbortSignal;
}

/** Posts one signed delivery. */
export async function deliver(
  { url, secret, body, boundary, signal }: OutgoingDelivery,
  resolve?: Resolve,
): Promise<DeliveryAttempt> {
  const headers = { "content-type": "application/json", [SIGNATURE_HEADER]: signBody(secret, body) };
  const deadline = AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)]);
  try {
    const answer = await dial(url, boundary, { method: "POST", headers, body, signal: deadline }, resolve);
    if ("refused" in answer) return { kind: "refused", reason: refusalText(answer.refused) };
    await answer.body?.cancel();
    return { kind: "answered", status: answer.status };
  } catch (error) {
    // Other messages from fetch quote the URL, whose path may hold a token.
    return { kind: "unreachable", reason: reasonOf(error).replace(/https?:\/\/\S+/g, "the receiver") };
  }
}
