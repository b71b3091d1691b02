import * as v from "valibot";

const Trouble = v.object({ troubled: v.number(), of: v.number() });

/** The part of a patch of `pdesk fix` that touches one finding. */
const FindingPatch = v.object({
  /** The whole patch, as `fix` was told to name it. */
  file: v.string(),
  proven: v.boolean(),
  /** How many fresh attempts went badly without the patch and with it. Null where none was made. */
  rerun: v.nullable(v.object({ before: Trouble, after: Trouble })),
  /** In the finding's file, with its lines counted as they were before the patch. */
  edits: v.array(v.object({ line: v.number(), removed: v.array(v.string()), added: v.array(v.string()) })),
});

/** A trial's `patch.json`, by the id of each finding. */
export const PatchFile = v.object({ format: v.literal(1), findings: v.record(v.string(), FindingPatch) });

export type FindingPatch = v.InferOutput<typeof FindingPatch>;
