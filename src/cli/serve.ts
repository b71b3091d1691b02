import { existsSync, readdirSync } from "node:fs";
import { resolve } from "node:path";
import { BUILTINS } from "../builtin/index.ts";
import type { Starter } from "../record/starter.ts";
import { startWithWebFetch } from "../run/agents/claude/definition.ts";
import { KNOWN_AGENTS } from "../run/agents/index.ts";
import { layered } from "../run/agents/provider.ts";
import { startSandbox } from "../serve/sandbox/sandbox.ts";
import { variablesFile } from "../serve/sandbox/variables-file.ts";
import { chooseServing } from "../serve/scenario/serving.ts";
import type { ScenarioTask } from "../serve/scenario/tasks.ts";
import { mcpServersOfSandbox, serveBanner, serveNotes } from "../show/serve-banner.ts";
import { isFolder } from "../system/disk-paths.ts";
import { usageError } from "../system/error.ts";
import { tell } from "../system/log.ts";
import { command, textFlag } from "./command.ts";
import { parseList, parsePort } from "./flag-values.ts";
import { untilStopped, watchForInterrupt } from "./interrupt.ts";
import { FETCH_CLOUDFLARED_FLAG, offerCloudflared } from "./offer-cloudflared.ts";
import { print, printJson } from "./output.ts";
import { DEFAULT_SCENARIO, SCENARIO_ARGUMENT } from "./scenario-argument.ts";

export default command({
  name: "serve",
  description: "Stand up one configuration of the docs and API, and print the prompt for an agent",
  args: {
    scenario: SCENARIO_ARGUMENT,
    task: textFlag("id", "Which task of a suite"),
    workspace: textFlag("dir", "A new folder to copy the task's starter into, for the agent to work in"),
    "docs-mode": textFlag(
      "mode",
      "html, full, none, or a list such as html+mcp of html, markdown, llms, openapi, mcp, pointer, skills (or set DOCS_MODE)",
    ),
    arm: textFlag("name", "In place of a mode: one of the scenario's own arms, llms-hint or without:PAGE"),
    port: {
      type: "string",
      description: "The port; 0 picks a free one. Default: 8787, or that of the trial being resumed",
    },
    host: { type: "string", default: "127.0.0.1", description: "The address to bind" },
    log: textFlag("file", "Default: html-only.log, docs-mcp.log for full, else MODE.log"),
    fresh: { type: "boolean", description: "Move the old trial aside and start a new one" },
    resume: { type: "boolean", description: "Serve a trial again after its build has ended" },
    "prompt-file": textFlag("file", "Replace the request; {url} stands for the sandbox"),
    tunnel: { type: "boolean", description: "Get a public https URL through cloudflared" },
    ...FETCH_CLOUDFLARED_FLAG,
    https: { type: "boolean", description: "Also answer https, which Claude Code's WebFetch needs" },
    "allow-host": textFlag("name", "Also deliver webhooks to this host; may be repeated"),
    "runtime-mcp": {
      type: "boolean",
      description: "Serve tools that act on the API; with no mode, no docs are served",
    },
    json: { type: "boolean", description: "Print the URL, log and prompt as one line of JSON" },
  },
  repeatable: ["allow-host"],
  examples: [
    "pdesk serve --docs-mode html",
    "pdesk serve my-api --docs-mode html+mcp --port 0",
    "pdesk serve my-api --arm without:guides/orders.md",
    "pdesk serve my-suite --task add-search --docs-mode html --workspace ../shop",
    "pdesk serve --runtime-mcp",
  ],
  async run(args, all) {
    if (args.fresh && args.resume)
      throw usageError("usage", "--fresh and --resume contradict each other.", "Pass one.");
    if (args.arm !== undefined && (args["docs-mode"] ?? args["runtime-mcp"]) !== undefined)
      throw usageError("usage", "An arm has its own docs mode.", "Pass --arm alone.");
    const port = args.port === undefined ? undefined : parsePort(args.port);
    const { log, host, fresh, resume, tunnel } = args;
    const { scenario, task, mode, arm, runtimeMcp, prompt } = await chooseServing({
      builtins: BUILTINS,
      scenario: args.scenario ?? DEFAULT_SCENARIO,
      task: args.task,
      mode: args.arm === undefined ? (args["docs-mode"] ?? (process.env.DOCS_MODE || undefined)) : undefined,
      arm: args.arm,
      runtimeMcp: args["runtime-mcp"],
      promptFile: args["prompt-file"],
      log: fresh ? undefined : log,
    });
    const workspace = args.workspace === undefined ? undefined : resolve(args.workspace);
    const starter = workspace === undefined ? undefined : await starterFor(workspace, task);
    await offerCloudflared(args);
    const interrupt = watchForInterrupt();
    await using trust = args.https
      ? (await import("../system/process/network/trust.ts")).newTrust()
      : undefined;
    await using sandbox = await startSandbox({
      ...{ scenario, task, mode, runtimeMcp, prompt, log, host, port, fresh, resume, tunnel },
      arm: arm?.name,
      trusted: trust?.certificates,
      allowedHosts: parseList(all("allow-host")),
      signal: interrupt.signal,
      now: Date.now,
    });

    if (starter && workspace)
      await (await import("../run/seed-workspace.ts")).seedStarter(starter, workspace, interrupt.signal);
    await using variables = variablesFile({ ...arm?.env, ...sandbox.variables });
    const { url, logPath, offered, docsMcpUrl, runtimeMcpUrl, resumed } = sandbox;
    const certificate = trust?.settingsFor({ env: layered(process.env), cwd: process.cwd() })?.env
      .NODE_EXTRA_CA_CERTS;
    if (args.json) {
      const more = { format: 1, task: task.id, mode: mode.name, offered, resumed, prompt: sandbox.prompt };
      printJson({
        url,
        log: logPath,
        ...more,
        mcp: docsMcpUrl,
        runtimeMcp: runtimeMcpUrl,
        variables: variables?.path,
        certificate,
        starter: task.starter?.folder,
        workspace,
      });
    } else {
      const webFetch = certificate && startWithWebFetch(certificate, mcpServersOfSandbox(sandbox));
      print(serveBanner(sandbox, KNOWN_AGENTS, process.cwd(), { variablesFile: variables?.path, webFetch }));
    }
    for (const line of serveNotes(sandbox, scenario, process.cwd(), task.starter && { workspace }))
      tell(line);
    return await untilStopped(interrupt, sandbox);
  },
});

/** It refuses before a trial is begun. */
async function starterFor(workspace: string, { starter }: ScenarioTask): Promise<Starter> {
  if (!starter) throw usageError("usage", "The task has no starter to copy.", "Leave out --workspace.");
  if (existsSync(workspace) && !(isFolder(workspace) && readdirSync(workspace).length === 0))
    throw usageError(
      "bad_out",
      `${workspace} is not an empty folder.`,
      "Pass another --workspace, or none to go on in that one.",
    );
  (await import("../system/process/git.ts")).requireGit("A task with a starter");
  return await starter.read();
}
