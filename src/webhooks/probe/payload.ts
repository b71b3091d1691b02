import { legacyHookDecode } from "@exodus/bytes/encoding-lite.js";
import { reasonOf, usageError } from "../../formats/error.ts";
import { isObject, isTooDeep, keepingLongIntegers, TOO_DEEP } from "../../formats/json.ts";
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
    if (!bytes) throw new Error("it is over the limit of 1 MiB");
    const text = legacyHookDecode(bytes);
    if (text.includes("\ufffd")) throw new Error("some of its text is not UTF-8");
    if (isTooDeep(JSON.parse(text))) throw new Error(TOO_DEEP);
    event = JSON.parse(text, keepingLongIntegers(JSON.rawJSON));
  } catch (error) {
    throw refusal(reasonOf(error));
  }
  if (!isObject(event)) throw refusal("it is not a JSON object");
  return event;
}
