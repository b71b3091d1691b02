import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { reasonOf, usageError } from "../../formats/error.ts";
import { isObject } from "../../formats/json.ts";
import { MIB, readBody } from "../../http/body.ts";
import type { Payload } from "../schemes/scheme.ts";

/** Reads a sample event: one JSON object of up to 1 MiB. */
export async function readPayload(path: string): Promise<Payload> {
  const refusal = (problem: string): Error =>
    usageError(
      "bad_payload",
      `Cannot use ${path} as the payload: ${problem}.`,
      "Give a UTF-8 file of up to 1 MiB that holds one event as a JSON object.",
    );

  let event: unknown;
  try {
    const bytes = await readBody(new Response(Bun.file(path).stream()), MIB);
    if (!bytes) throw new Error("it is too large");
    const text = legacyHookDecode(bytes);
    if (text.includes("\ufffd")) throw new Error("some of its text is not UTF-8");
    event = JSON.parse(text, keepLongIntegers);
  } catch (error) {
    throw refusal(reasonOf(error));
  }
  if (!isObject(event)) throw refusal("it is not a JSON object");
  return event;
}

/** A 64-bit id would be rounded on its way through a double, and name another record. */
function keepLongIntegers(_key: string, value: unknown, context?: { source?: string }): unknown {
  const rounded = typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER;
  return rounded && context?.source ? JSON.rawJSON(context.source) : value;
}
