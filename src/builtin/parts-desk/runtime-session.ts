import type * as v from "valibot";
import type { Log } from "../../record/formats/events.ts";
import type { RuntimeTrace } from "../../serve/sandbox/api.ts";
import { type Tool, tool } from "../../system/http/mcp-tool.ts";
import { derivedId } from "./catalogue.ts";
import { invoke } from "./invoke.ts";
import { type ErrorType, type Method, Refusal, STATUS_OF, type World } from "./method.ts";
import { repairer, SUPPLIER } from "./store.ts";

const RUNTIME_REPAIRER = repairer(derivedId("runtime-mcp"));

/** Calls an API method as the right party, and logs it as any other call. */
export type CallMethod = <Input extends v.GenericSchema, Output extends v.GenericSchema>(
  method: Method<Input, Output>,
  input: v.InferInput<Input>,
) => v.InferOutput<Output>;

export function methodCaller(world: World, log: Log): CallMethod {
  return (method, input) => {
    const caller = method.scope === "supplier" ? SUPPLIER : RUNTIME_REPAIRER;
    const record = (status: number, error?: string): void =>
      log({ evt: "api_request", method: method.name, status }, { via: "runtime-mcp", error });
    try {
      const output = invoke(method, input, world, { caller, remote: false, probe: false });
      record(200);
      return output;
    } catch (error) {
      if (error instanceof Refusal) record(STATUS_OF[error.type], error.type);
      throw error;
    }
  };
}

interface Intent<Input extends v.GenericSchema>
  extends Pick<Tool<RuntimeTrace, Input>, "name" | "description" | "input"> {
  readOnly?: true;
  /** Whether success completes the task. */
  goal?: true;
  /** What to do next after each of the API's errors. */
  advice: Partial<Record<ErrorType, string>>;
  run(args: v.InferOutput<Input>): { next: string } & Record<string, unknown>;
}

/** A tool whose every answer, good or bad, names the next step. */
export function intent<Input extends v.GenericSchema>({
  advice,
  goal,
  readOnly,
  run,
  ...described
}: Intent<Input>): Tool<RuntimeTrace> {
  return tool<RuntimeTrace, Input>({
    ...described,
    readOnly: readOnly === true,
    run(args) {
      try {
        return { text: JSON.stringify(run(args)), trace: { status: 200, goal } };
      } catch (error) {
        if (!(error instanceof Refusal)) throw error;
        const next = advice[error.type] ?? `Correct that and call ${described.name} again.`;
        return {
          text: JSON.stringify({ error: error.type, message: error.message, next }),
          failed: true,
          trace: { status: STATUS_OF[error.type] },
        };
      }
    },
  });
}
