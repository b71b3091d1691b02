import { relative } from "node:path";
import type { Sandbox } from "../serve/sandbox/sandbox.ts";
import type { Scenario } from "../serve/sandbox/scenario.ts";
import { isInside } from "../system/disk-paths.ts";
import { shellWord } from "../system/shell/word.ts";

const RULE = "-".repeat(72);

/** An agent, and the command with which a person starts it connected to an MCP server. */
interface Startable {
  name: string;
  builtIn: { startByHand(server: McpServer): string };
}

interface McpServer {
  name: string;
  url: string;
}

export function mcpServersOfSandbox({ docsMcpUrl: docs, runtimeMcpUrl: runtime }: Sandbox): McpServer[] {
  return Object.entries({ docs, runtime }).flatMap(([name, url]) => (url ? { name, url } : []));
}

/** `webFetch` is the command that starts Claude Code with trust in the sandbox's https. */
export function serveBanner(
  sandbox: Sandbox,
  agents: readonly Startable[],
  cwd: string,
  { variablesFile, webFetch }: { variablesFile?: string; webFetch?: string },
): string {
  const { url, manifest, offered, prompt } = sandbox;
  const log = shortPath(sandbox.logPath, cwd);
  const surfaces = offered.join(", ") || "no docs";
  return [
    [
      `Sandbox  ${url}`,
      ...(manifest.task === undefined ? [] : [`Task     ${manifest.task}`]),
      `Mode     ${manifest.mode}${surfaces === manifest.mode ? "" : ` (${surfaces})`}`,
      `Log      ${log}`,
    ].join("\n"),
    ...mcpServersOfSandbox(sandbox).map((server) =>
      connecting(server.name === "docs" ? "the Docs MCP" : "the runtime MCP", server, agents),
    ),
    ...(webFetch
      ? [
          `For its WebFetch to read the docs, as under \`pdesk run\`, start Claude Code like this:\n  ${webFetch}`,
        ]
      : offered.length > 0 && url.startsWith("http:")
        ? [
            "Claude Code's WebFetch reads only https. To let it read the docs, as under `pdesk run`, add --https.",
          ]
        : []),
    ...(variablesFile
      ? [`Give the agent its variables, in the shell that starts it:\n  . ${shellWord(variablesFile)}`]
      : []),
    ["Give the agent this prompt:", RULE, prompt, RULE].join("\n"),
    `When it is done:  pdesk score ${shellWord(log)}`,
  ].join("\n\n");
}

/** What the user should know about this start, for stderr. `starter` is there if the task has one. */
export function serveNotes(
  sandbox: Sandbox,
  scenario: Scenario,
  cwd: string,
  starter?: { workspace: string | undefined },
): string[] {
  const { manifest, resumed, late, movedTo, access, offered } = sandbox;
  const log = shortPath(sandbox.logPath, cwd);
  const where = !starter
    ? "Start the agent in another, empty folder, so that it cannot read the log."
    : starter.workspace === undefined
      ? "Start the agent in a copy of the task's starter, which --workspace DIR makes."
      : `Start the agent in ${shortPath(starter.workspace, cwd)}, which holds a copy of the starter.`;
  const notes = [
    movedTo && `Moved the old trial to ${shortPath(movedTo, cwd)}.`,
    resumed &&
      `Resuming the trial in ${log}, begun ${new Date(manifest.createdAt).toISOString()}. For a new agent, stop and pass --fresh.`,
    late && "Its build has ended, so what is fetched now is logged but not counted.",
    manifest.docsDigest !== scenario.corpus.digest &&
      "warning: The docs have changed since this trial began.",
    manifest.mode === "full" &&
      !offered.includes("openapi") &&
      "warning: This scenario has no OpenAPI file, so none is served.",
    !scenario.servesAnything &&
      "This scenario has no docs or API of its own. The trial records the prompt, and holds what `pdesk check --trial` finds.",
    scenario.servesAnything &&
      !scenario.startApi &&
      "warning: This scenario has no API (api.upstream or api.command), so only docs are served.",
    access !== "local" &&
      "Others can reach this sandbox, so webhooks go only to public https and to --allow-host.",
    `${where} Ctrl-C stops the sandbox.`,
  ];
  return notes.filter((line) => typeof line === "string");
}

/** Each command sets the server for one run only, so that it cannot leak into the next arm. */
function connecting(what: string, server: McpServer, agents: readonly Startable[]): string {
  const width = Math.max(...agents.map(({ name }) => name.length));
  return [
    `Start the agent with ${what} at ${server.url} connected:`,
    ...agents.map(({ name, builtIn }) => `  ${name.padEnd(width)}  ${builtIn.startByHand(server)}`),
  ].join("\n");
}

function shortPath(path: string, cwd: string): string {
  return isInside(cwd, path) ? relative(cwd, path) : path;
}
