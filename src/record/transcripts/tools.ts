import { split } from "shlex";
import { asObject, asText } from "../../system/json.ts";
import type { ToolCall } from "../formats/transcript.ts";
import { jsonOf } from "./limits.ts";
import { objectsIn } from "./values.ts";

export type Request = Pick<ToolCall, "tool" | "kind" | "input" | "unconfined">;
type Kind = ToolCall["kind"];

/** Names in lower case without underscores, since ATIF and ACP carry those of whichever agent they wrap. */
const KINDS: [Kind, RegExp][] = [
  ["mcp", /^mcp/],
  [
    "shell",
    /^(?:bash|powershell|shell|terminal|(?:bash|shell|exec|execute|run|runshell)command|localshell|container\.exec|executebash|executeipythoncell|runterminalcmd)$/,
  ],
  [
    "edit",
    /^(?:edit|multiedit|write|notebookedit|applypatch|patch|replace|(?:write|edit|create)file|strreplace(?:editor|basededittool)?|fileeditor)$/,
  ],
  [
    "look",
    /^(?:read|grep|glob|ls|list|notebookread|read(?:many)?files?|listdir(?:ectory)?|grep(?:files|search)|searchfilecontent|viewimage)$/,
  ],
  ["fetch", /^(?:webfetch|fetch|(?:google)?websearch(?:call)?|browser)$/],
];

const SHELL = String.raw`(?:\S*[\\/])?(?:(?:ba|z|da)?sh|pwsh|powershell)(?:\.exe)?`;
const WRAPPER = new RegExp(`^${SHELL}(?: -NoProfile)? -(?:l?c|Command)$`, "i");

/** `fallback` is the kind where the name is not a known one. */
export function describeRequest(tool: string, args: unknown, fallback: Kind = "other"): Request {
  const name = tool.toLowerCase().replaceAll("_", "");
  const fields = asObject(args);
  let kind = KINDS.find(([, names]) => names.test(name))?.[0] ?? fallback;
  if (kind === "edit" && fields.command === "view") kind = "look";
  const input = inputOf(kind, args) ?? asText(args) ?? jsonOf(args ?? {});
  if (kind === "shell" && input.startsWith("apply_patch")) {
    return { tool, kind: "edit", input: patchedPaths(input) ?? input };
  }
  const unconfined =
    fields.with_escalated_permissions === true ||
    fields.sandbox_permissions === "require_escalated" ||
    fields.dangerouslyDisableSandbox === true;
  return { tool, kind, input, ...(unconfined && { unconfined }) };
}

function inputOf(kind: Kind, args: unknown): string | undefined {
  const fields = asObject(args);
  const path = asText(
    fields.file_path ?? fields.filePath ?? fields.absolute_path ?? fields.notebook_path ?? fields.path,
  );
  switch (kind) {
    case "shell":
      return commandLine(fields.command ?? fields.cmd ?? fields.keystrokes ?? fields.code ?? args);
    case "edit":
      return (
        path ??
        changedPaths(fields.changes) ??
        patchedPaths(fields.input ?? fields.patch ?? fields.patchText ?? args)
      );
    case "look":
      return path ?? asText(fields.dir_path);
    case "fetch":
      return (
        asText(fields.url) ??
        asText(fields.prompt)
          ?.match(/https?:\/\/[^\s"'<>]*[\w/]/g)
          ?.join("\n")
      );
    default:
      return undefined;
  }
}

function commandLine(command: unknown): string | undefined {
  if (Array.isArray(command)) return wrappedScript(command.map(String)) ?? command.join(" ");
  if (typeof command !== "string") return undefined;
  if (!WRAPPER.test(command.split(" ", 2).join(" "))) return command.trimEnd();
  try {
    return wrappedScript(split(command)) ?? command;
  } catch {
    return command;
  }
}

function wrappedScript(words: readonly string[]): string | undefined {
  return WRAPPER.test(words.slice(0, -1).join(" ")) ? words.at(-1) : undefined;
}

function changedPaths(changes: unknown): string | undefined {
  const paths = Array.isArray(changes)
    ? objectsIn(changes).map(({ path }) => path)
    : Object.keys(asObject(changes));
  return asText(paths.join("\n"));
}

function patchedPaths(patch: unknown): string | undefined {
  return asText(patch)
    ?.match(/(?<=^\*\*\* (?:Add|Update|Delete) File: ).+/gm)
    ?.join("\n");
}
