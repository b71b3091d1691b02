import * as v from "valibot";
import { SURFACES } from "./mode.ts";

const Fact = v.object({
  text: v.string(),
  /** The surfaces that hold it, whether on or off. Empty where the docs lack it, and null where that is not known. */
  surfaces: v.nullable(v.array(v.picklist(SURFACES))),
  /** Where the page lacks it: what the page says that is nearly the same. */
  instead: v.optional(v.string()),
});

/** A page as it was served. */
const PageRecord = v.object({
  path: v.string(),
  source: v.nullable(v.string()),
  /** Of its text alone, without the navigation. */
  digest: v.string(),
  /** The starting points from which no link leads to it. Only a page that carries something is traced. */
  unlinkedFrom: v.array(v.picklist(["html", "llms"])),
  /** pdesk knew that it served only a part of it. Only a page that carries something is asked. */
  partial: v.optional(v.literal(true)),
});

/** A page, with what it must tell the agent. */
const Carrier = v.object({ path: v.string(), source: v.nullable(v.string()), facts: v.array(Fact) });

/** Which pages carried what when a trial began. */
export const Coverage = v.object({
  format: v.literal(1),
  scenario: v.string(),
  /** Only in a suite. An outcome's id means something only within its task. */
  task: v.optional(v.string()),
  outcomes: v.array(
    v.object({
      id: v.number(),
      title: v.string(),
      hard: v.boolean(),
      operations: v.array(v.string()),
      pages: v.array(Carrier),
    }),
  ),
  operations: v.array(v.object({ operation: v.string(), pages: v.array(Carrier) })),
  errors: v.array(
    v.object({
      /** The API's name for the error, or an HTTP status. */
      error: v.string(),
      operation: v.optional(v.string()),
      misleading: v.boolean(),
      pages: v.array(Carrier),
    }),
  ),
  /** The pages that outcomes and errors name, and the others too where the docs are small. */
  pages: v.optional(v.array(PageRecord)),
});

export type PageRecord = v.InferOutput<typeof PageRecord>;
export type Fact = v.InferOutput<typeof Fact>;
export type Carrier = v.InferOutput<typeof Carrier>;
export type Coverage = v.InferOutput<typeof Coverage>;
