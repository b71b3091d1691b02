import * as v from "valibot";
import { described, oneOrMore, Scalar, Text, VariableName, WebAddress } from "./scenario-fields.ts";

const OtherDocs = v.strictObject({
  folder: v.optional(described(Text, "Another folder of .md and .mdx files.")),
  site: v.optional(described(Text, "Another site, as a URL or a built folder. It gets its own snapshot.")),
  openapi: v.optional(described(Text, "Another OpenAPI file.")),
  llms: v.optional(described(Text, "Another llms.txt file.")),
  mcp: v.optional(described(WebAddress, "The URL of another docs MCP server.")),
  skills: v.optional(described(oneOrMore(Text), "Other skills for the skills surface to serve.")),
});

export const DeclaredArm = v.strictObject({
  name: described(
    v.pipe(v.string(), v.regex(/^[A-Za-z\d][\w.+-]{0,39}$/, "is not up to 40 letters, digits and hyphens")),
    "The arm's name, for --arms and the report. It cannot be a mode or a word that --arms knows, except pointer, skills and signposts.",
  ),
  mode: v.optional(described(Text, "The surfaces that are on, such as html+llms. Default: html.")),
  withhold: v.optional(
    described(oneOrMore(Text), "A page that is not served, by URL path or source file, or a list of them."),
  ),
  edits: v.optional(described(Text, "A folder of pages that replace or join those of docs.folder.")),
  docs: v.optional(
    described(OtherDocs, "Keys of docs to replace: folder, site, openapi, llms, mcp or skills."),
  ),
  skills: v.optional(
    described(
      oneOrMore(Text),
      "Skills to install for the agent: a skill's folder, a folder of those, or a list.",
    ),
  ),
  instructions: v.optional(
    described(Text, "A file, such as AGENTS.md, to install as the agent's instructions."),
  ),
  hint: v.optional(described(Text, "A sentence to add to the prompt. {url} stands for the sandbox's URL.")),
  prompt: v.optional(
    described(Text, "A request in place of the scenario's. An arm of a suite takes only a hint."),
  ),
  env: v.optional(described(v.record(VariableName, Scalar), "Variables that only this arm's agent has.")),
  agent: v.optional(described(Text, "The agent that runs this arm, written as for --agent.")),
  model: v.optional(
    described(
      v.pipe(v.string(), v.regex(/^\w[\w.:/@+[\]-]{0,199}$/, "is not the name of a model")),
      "The model of this arm's agent, such as haiku.",
    ),
  ),
});

/** A word that `--arms` takes, or an arm of the scenario's own. */
export const ArmEntry = v.union([Text, DeclaredArm]);

export type DeclaredArm = v.InferOutput<typeof DeclaredArm>;
export type ArmEntry = v.InferOutput<typeof ArmEntry>;
