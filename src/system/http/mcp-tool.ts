import type * as v from "valibot";

export interface ToolResult<Trace> {
  text: string;
  failed?: boolean;
  /** What the log should say about this call. */
  trace: Trace;
}

export interface Tool<Trace, Input extends v.GenericSchema = v.GenericSchema> {
  name: string;
  description: string;
  input: Input;
  readOnly: boolean;
  run(args: v.InferOutput<Input>): ToolResult<Trace>;
}

/** Ties the type of `run`'s arguments to the schema. This file is apart from the SDK, which is slow to load. */
export function tool<Trace, Input extends v.GenericSchema>(definition: Tool<Trace, Input>): Tool<Trace> {
  return definition;
}

/** A tool that waits on the network. */
export interface AsyncTool<Trace, Input extends v.GenericSchema = v.GenericSchema>
  extends Omit<Tool<Trace, Input>, "run"> {
  run(args: v.InferOutput<Input>): Promise<ToolResult<Trace>>;
}

export function asyncTool<Trace, Input extends v.GenericSchema>(
  definition: AsyncTool<Trace, Input>,
): AsyncTool<Trace> {
  return definition;
}
