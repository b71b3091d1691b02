import * as v from "valibot";
import { dotted, isObject } from "../../system/json.ts";
import { type Call, type Method, Refusal, type World } from "./method.ts";

const KINDS: Record<string, string> = {
  string: "a string",
  number: "a number",
  Object: "an object",
  Array: "an array",
};

/** Validates a body and runs a method. Throws a `Refusal`, and has then changed nothing. */
export function invoke<Output extends v.GenericSchema>(
  method: Method<v.GenericSchema, Output>,
  body: unknown,
  world: World,
  call: Call,
): v.InferOutput<Output> {
  if (!isObject(body)) throw new Refusal("bad_request", "The body must be a JSON object.", "body");
  const parsed = v.safeParse(method.input, body, { abortEarly: true });
  if (!parsed.success) throw badRequest(parsed.issues[0]);
  const run = (): v.InferOutput<Output> => method.run(parsed.output, world, call);
  return method.writes ? world.change(run) : run();
}

function badRequest(issue: v.BaseIssue<unknown>): Refusal {
  const field = dotted((issue.path ?? []).map(({ key }) => key));
  const ownWords = issue.kind === "validation" || issue.type === "union";
  const problem =
    issue.received === "undefined"
      ? "is required"
      : ownWords
        ? issue.message
        : `must be ${KINDS[issue.expected ?? ""] ?? issue.expected}`;
  const isEmpty = issue.kind === "validation" && (issue.input === "" || Bun.deepEquals(issue.input, []));
  return new Refusal("bad_request", `${field} ${problem}.`, field, isEmpty);
}
