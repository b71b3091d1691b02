import type { ArgDef } from "citty";
import { COMMANDS } from "../../src/cli/catalogue.ts";
import { type Command, LOG_FLAGS } from "../../src/cli/command.ts";
import { code, linkTo, prose, splitDefault, table } from "./markdown.ts";

/** The blocks of commands.md: a list of the commands, and then each one's arguments and examples. */
export async function commandBlocks(): Promise<string[]> {
  const entries = Object.entries(COMMANDS);
  const list = entries.map(([name, { group, summary }]) => [
    `[${code(name)}](${linkTo(name)})`,
    prose(summary),
    group,
  ]);
  const sections = await Promise.all(
    entries.map(async ([name, { load }]) => section(name, (await load()).default.about)),
  );
  return [
    table(["Command", "What it does", "Group"], list),
    "Every command also takes these flags.",
    argumentTable(LOG_FLAGS),
    ...sections.flat(),
  ];
}

function section(name: string, { description, args, examples, variadic }: Command["about"]): string[] {
  const words = Object.entries(args)
    .filter(([, arg]) => arg.type === "positional")
    .map(([key, arg]) => (arg.required ? key.toUpperCase() : `[${key.toUpperCase()}]`));
  const usage = `${["pdesk", name, ...words].join(" ")}${variadic ? "..." : ""} [FLAGS]`;
  return [
    `## ${name}`,
    `${prose(description)}.`,
    code(usage),
    argumentTable(args),
    ["```sh", ...examples, "```"].join("\n"),
  ];
}

function argumentTable(args: Record<string, ArgDef>): string {
  const rows = Object.entries(args).map(([name, arg]) => {
    const [meaning, stated] = splitDefault(arg.description ?? "");
    return [code(spelling(name, arg)), meaning, arg.default === undefined ? stated : code(arg.default)];
  });
  return table(["Argument", "Meaning", "Default"], rows);
}

function spelling(name: string, arg: ArgDef): string {
  if (arg.type === "positional") return name.toUpperCase();
  if (arg.type === "boolean") return `--${name}`;
  return `--${name} <${"options" in arg ? arg.options?.join("|") : (arg.valueHint ?? name)}>`;
}
