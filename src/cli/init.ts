import { agentChoices } from "../run/agents/index.ts";
import { draftForTerminal, initForTerminal } from "../show/init.ts";
import { EXIT } from "../system/error.ts";
import { command, misuseOf, textFlag } from "./command.ts";
import { CONFINEMENT_FLAGS, parseConfinement } from "./confinement-flags.ts";
import { parseCount, parseMilliseconds, parseVariables } from "./flag-values.ts";
import { initScenario, refreshScenario } from "./init/create.ts";
import { unlessStopped, watchForInterrupt } from "./interrupt.ts";
import { print, printJson } from "./output.ts";

const REPAIRS = 2;

const DRAFTING_FLAGS = {
  agent: textFlag("agent", agentChoices({ withHelp: true })),
  model: textFlag("name", "The agent's model"),
  env: textFlag(
    "NAME=VALUE",
    "Give the agent this variable too; NAME alone passes yours on. May be repeated",
  ),
  timeout: textFlag("seconds", "The agent's time limit for each try. Default: 30m"),
  repairs: textFlag("n", `How often the agent may mend a draft that does not hold. Default: ${REPAIRS}`),
  out: textFlag("dir", "Keep the agent's transcripts and each of its drafts in this new folder"),
  ...CONFINEMENT_FLAGS,
};

/** The three things that init does, each with the flags that it has a use for. */
const FLAGS_OF: Record<string, readonly string[]> = {
  docs: ["docs-url", "openapi", "upstream", "command", "operations", "llms", "mcp", "starter", "app"],
  refresh: [],
  from: [...Object.keys(DRAFTING_FLAGS), "starter", "app"],
};

export default command({
  name: "init",
  description: "Start a scenario for your own docs and API, or have an agent draft a task for it",
  args: {
    dir: { type: "positional", required: true, description: "The folder to write scenario.yaml into" },
    docs: textFlag("folder|url", "A folder of Markdown, a built site's folder, or the site's URL"),
    "docs-url": textFlag(
      "url",
      "Where a folder or a preview is published, so that links there stay in the sandbox",
    ),
    openapi: textFlag("file", "OpenAPI 3 or Swagger 2, in JSON or YAML"),
    upstream: textFlag("url", "Your test server or mock"),
    command: textFlag("cmd", "Or a shell command that starts it on $PORT"),
    operations: textFlag("a,b,c", "Draft an outcome for each of these operations"),
    starter: textFlag("dir", "A codebase for the agent to work on"),
    app: {
      type: "enum",
      options: ["web", "backend", "program"],
      description: "What the agent builds. Default: what the starter is, or web",
    },
    llms: textFlag("file", "Your own llms.txt"),
    mcp: textFlag("url", "Your own docs MCP server"),
    refresh: { type: "boolean", description: "Copy an existing scenario's site again" },
    from: textFlag("page", "Have an agent draft a task from this guide, for a scenario that exists"),
    ...DRAFTING_FLAGS,
    json: { type: "boolean", description: "Print JSON" },
  },
  repeatable: ["operations", "env", "allow"],
  examples: [
    "pdesk init my-api --docs ./docs --openapi openapi.yaml --upstream http://127.0.0.1:4010",
    "pdesk init my-api --docs https://example.com/docs --openapi openapi.json --operations createOrder,getOrder",
    "pdesk init my-api --docs ./docs --openapi openapi.yaml --command ./test-server --starter ../shop --operations createOrder",
    "pdesk init my-api --from guides/paging.md --agent claude",
  ],
  async run(args, all) {
    const { dir: folder, docs, openapi, upstream, llms, mcp, starter, app, from: page, agent } = args;
    const misuse = misuseOf("init");
    const given = (flag: string): boolean => all(flag as keyof typeof DRAFTING_FLAGS).length > 0;
    const [way, another] = Object.keys(FLAGS_OF).filter(given);
    if (way === undefined || another) throw misuse("init needs either --docs, --refresh or --from.");
    const stray = Object.values(FLAGS_OF)
      .flat()
      .find((flag) => given(flag) && !FLAGS_OF[way]?.includes(flag));
    if (stray) throw misuse(`--${stray} does not go with --${way}.`);

    if (page !== undefined) {
      if (agent === undefined) throw misuse("--from needs --agent.");
      const { signal } = watchForInterrupt();
      const { draftTask } = await import("./init/draft-task.ts");
      const drafted = await draftTask({
        ...parseConfinement(all("allow"), args.unconfined),
        ...{ folder, page, starter, app, agents: [agent], model: args.model, out: args.out, signal },
        env: parseVariables(all("env")),
        repairs: parseCount("repairs", args.repairs, 0, 20) ?? REPAIRS,
        timeoutMs: parseMilliseconds(args.timeout),
      }).catch((error: unknown) => {
        throw unlessStopped(error, signal, "draft", "Nothing was added.");
      });
      if (args.json) printJson(drafted);
      else print(draftForTerminal(drafted, folder));
      return drafted.kept ? EXIT.done : EXIT.failed;
    }
    const operations = all("operations")
      .flatMap((list) => list.split(/[,;\n]/).map((name) => name.trim()))
      .filter(Boolean);
    const request = {
      folder,
      docsUrl: args["docs-url"],
      openapi,
      upstream,
      command: args.command,
      llms,
      mcp,
      operations,
      starter,
      app,
    };
    const result = await (docs === undefined ? refreshScenario(folder) : initScenario({ ...request, docs }));
    if (args.json) printJson(result);
    else print(initForTerminal(result, folder));
    return EXIT.done;
  },
});
