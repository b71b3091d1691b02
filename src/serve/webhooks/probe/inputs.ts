import { reasonOf, usageError } from "../../../system/error.ts";
import { isObject, isTooDeep, keepingLongIntegers, TOO_DEEP } from "../../../system/json.ts";
import { decodeText } from "../../../system/text/decode.ts";
import { readInput } from "../../../system/text/text-file.ts";
import type { Payload } from "../schemes/scheme.ts";

const HEADER_LINE = /^([\w!#$%&'*+.^`|~-]+):([\t -~]*)$/;

/** Reads a sample event: one JSON object of up to 1 MiB. */
export async function readPayload(path: string): Promise<Payload> {
  const refusal = (problem: string): Error =>
    usageError(
      "bad_payload",
      `Cannot use ${path} as the payload: ${problem}.`,
      "Give a UTF-8 file of up to 1 MiB that holds one event as a JSON object.",
    );

  const text = decodeText(readInput(path, "the payload", 1));
  let event: unknown;
  try {
    if (text.includes("\ufffd")) throw new Error("some of its text is not UTF-8");
    if (isTooDeep(JSON.parse(text))) throw new Error(TOO_DEEP);
    event = JSON.parse(text, keepingLongIntegers(JSON.rawJSON));
  } catch (error) {
    throw refusal(reasonOf(error));
  }
  if (!isObject(event)) throw refusal("it is not a JSON object");
  return event;
}

/** Headers typed as `name: value`. A bad one is not quoted back, since it may hold a token. */
export function parseHeaders(lines: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    lines.map((line) => {
      const [, name, value] = line.match(HEADER_LINE) ?? [];
      if (name !== undefined && value !== undefined) return [name, value.trim()];
      const remedy = 'Write it on one line of ASCII, as in --header "x-github-event: push".';
      throw usageError("bad_header", "A --header is not a name, a colon and a value.", remedy);
    }),
  );
}
