import { BUILTINS } from "../builtin/index.ts";
import { agentChoices, MODEL_VARIABLES } from "../run/agents/index.ts";
import type { Plan, RunRequest } from "../run/plan.ts";
import { prepare, runExperiment } from "../run/run.ts";
import { checkAdviceText } from "../show/run-warning.ts";
import { EXIT } from "../system/error.ts";
import { progress, warn } from "../system/log.ts";
import { AGENT_FLAGS, parseAgentFlags, parseDebrief } from "./agent-flags.ts";
import { command, misuseOf, textFlag } from "./command.ts";
import { CONFINEMENT_FLAGS, parseConfinement } from "./confinement-flags.ts";
import {
  parseBudget,
  parseCount,
  parseList,
  parseMilliseconds,
  parseShard,
  parseVariable,
  storedFlag,
} from "./flag-values.ts";
import { unlessStopped, watchForInterrupt } from "./interrupt.ts";
import { FETCH_CLOUDFLARED_FLAG, offerCloudflared } from "./offer-cloudflared.ts";
import { print, printJson } from "./output.ts";

/** The flags that say what the experiment is. The others only say how this start of it goes. */
const INPUT_FLAGS = {
  corpus: textFlag("file", "A corpus of tasks in place of a scenario: a file, core or holdout"),
  agent: textFlag("agent", `${agentChoices({ withHelp: true })}. Repeat it to run every arm with each`),
  model: textFlag("name", "The agent's model. With several agents, AGENT:MODEL sets one's"),
  arms: textFlag(
    "names",
    "What to compare, the control first: docs modes, ship (html, html+llms and html+mcp), llms-hint, without:PAGE, or the scenario's own arms. Default: those it lists, or html,full",
  ),
  compare: textFlag("VAR=VALUE", "Two arms: with the variable unset, and set"),
  k: textFlag("n", "Attempts for each task in each arm. Default: the corpus's own, or 1"),
  repairs: textFlag("n", "How often an agent that fails may mend its work"),
  env: AGENT_FLAGS.env,
  timeout: AGENT_FLAGS.timeout,
  "prompt-file": textFlag("file", "Replace the scenario's request"),
  package: textFlag("name|tarball", "team-room: the npm package to build with"),
  docs: textFlag("folder", "team-room: that package's docs, in place of its public ones"),
  instructions: textFlag("text|file", "team-room: how the package must be used"),
  target: textFlag("package", "team-room: with --discovery, the npm package that you hope the agent finds"),
};

export default command({
  name: "run",
  description: "Run an agent k times in each arm, check each result, and give a verdict",
  args: {
    scenario: {
      type: "positional",
      required: false,
      description:
        "parts-desk, team-room, lending-library, library-suite, or a folder with a scenario.yaml. For a corpus, see --corpus",
    },
    ...INPUT_FLAGS,
    discovery: { type: "boolean", description: "team-room: name no package, and give the agent web search" },
    tunnel: {
      type: "boolean",
      description: "Give the docs a public URL too, for Codex's web tool. Needs cloudflared",
    },
    ...FETCH_CLOUDFLARED_FLAG,
    shard: textFlag("I/N", "Make only share I of N of the attempts; `pdesk report` merges the folders"),
    out: textFlag("dir", "Where the results go. The same command resumes there"),
    only: textFlag("ids", "Only these tasks of the suite or corpus"),
    ...AGENT_FLAGS,
    "dry-run": {
      type: "boolean",
      description: "Say what would run, what it may cost, and what size of effect it could find",
    },
    "estimate-from": textFlag(
      "dir",
      "With --dry-run: earlier results on which to base the cost. May be repeated",
    ),
    ...CONFINEMENT_FLAGS,
    details: {
      type: "boolean",
      description: "End with every table of the report, in place of its four answers",
    },
    json: { type: "boolean", description: "Print the report as JSON" },
  },
  repeatable: ["agent", "model", "price", "debrief", "estimate-from", "arms", "only", "env", "allow"],
  examples: [
    "pdesk run parts-desk --agent claude --arms html,full --k 10 --out results",
    "pdesk run ./my-api --agent claude --arms ship,none --k 10 --out results",
    "pdesk run ./my-api --agent claude --agent codex --arms html,full --k 10 --out grid",
    "pdesk run ./my-api --agent claude --k 10 --budget '$20' --dry-run --estimate-from results",
    "pdesk run team-room --package socket.io --agent codex --repairs 2 --out room",
    "pdesk run --corpus core --agent acp:claude-agent-acp --compare MAX_THINKING_TOKENS=8000 --out thinking",
  ],
  async run(args, all) {
    const { scenario, corpus, out, docs, instructions } = args;
    const misuse = misuseOf("run");
    if ((scenario === undefined) === (corpus === undefined))
      throw misuse("Give either a scenario or --corpus.");
    const agents = all("agent");
    if (agents.length === 0) throw misuse("Missing --agent.");
    if (args["estimate-from"] !== undefined && !args["dry-run"])
      throw misuse("--estimate-from needs --dry-run.");
    if (!out && !args["dry-run"]) throw misuse("Missing --out.");
    const stray = (["arms", "prompt-file", "package", "discovery", "tunnel"] as const).find(
      (flag) => args[flag] !== undefined,
    );
    if (stray && corpus !== undefined) throw misuse(`--${stray} is not for a corpus.`);
    if (args.package === undefined && (docs ?? instructions) !== undefined)
      throw misuse("--docs and --instructions need --package.");
    if (args.tunnel && args.discovery) throw misuse("--tunnel and --discovery do not go together.");
    if (args.target !== undefined && !args.discovery) throw misuse("--target needs --discovery.");
    if (args.model !== undefined && MODEL_VARIABLES.includes(args.compare?.split("=")[0] ?? ""))
      throw misuse("--model and --compare would both set the model.");

    if (all("debrief").length > 0 && corpus !== undefined) throw misuse("--debrief is not for a corpus.");

    if (!args["dry-run"]) await offerCloudflared(args);
    const { signal } = watchForInterrupt();
    const flags = Object.keys(INPUT_FLAGS) as (keyof typeof INPUT_FLAGS)[];
    const rights = parseConfinement(all("allow"), args.unconfined);
    const request: RunRequest = {
      ...rights,
      builtins: BUILTINS,
      ...{ agents, out, signal },
      ...parseAgentFlags(agents, all),
      ...parseDebrief(all, misuse),
      arms: parseList(all("arms")),
      only: parseList(all("only")),
      compare: args.compare === undefined ? undefined : parseVariable("compare", args.compare),
      k: parseCount("k", args.k, 1, 10_000),
      repairs: parseCount("repairs", args.repairs, 0, 20) ?? 0,
      jobs: parseCount("jobs", args.jobs, 1, 256),
      budget: parseBudget(args.budget),
      timeoutMs: parseMilliseconds(args.timeout),
      promptFile: args["prompt-file"],
      tunnel: args.tunnel,
      package: args.package === undefined ? undefined : { package: args.package, docs, instructions },
      shard: parseShard(args.shard),
      command: [
        "run",
        ...(scenario ? [scenario] : []),
        ...(args.discovery ? ["--discovery"] : []),
        ...(args.tunnel ? ["--tunnel"] : []),
        ...flags.flatMap((flag) => all(flag).flatMap((value) => storedFlag(flag, value))),
        ...(rights.unconfined
          ? ["--unconfined"]
          : (rights.allow ?? []).flatMap((address) => ["--allow", address])),
      ],
      now: Date.now,
    };

    try {
      const prepared = await prepare(await planFor(args, request), request);
      for (const warning of prepared.experiment.warnings) warn(warning);
      if (prepared.plan.toCheck) progress(checkAdviceText(prepared.plan.toCheck));
      if (!out || args["dry-run"]) {
        const [{ dryRun }, { dryRunText }] = await Promise.all([
          import("../run/dry-run.ts"),
          import("../show/dry-run.ts"),
        ]);
        const result = await dryRun(prepared, request, all("estimate-from"));
        if (args.json) printJson(result);
        else print(dryRunText(result, prepared.plan.noRate));
        return EXIT.done;
      }
      const stop = await runExperiment(prepared, out, request);
      if (stop && stop !== "budget") throw stop;
      const { showRun } = await import("./show-report.ts");
      await showRun(
        out,
        args.json ? "json" : args.details ? "details" : undefined,
        prepared.experiment.warnings,
      );
      if (stop)
        warn(
          `The run stopped at its ${request.budget?.unit === "tokens" ? "token " : ""}budget. The same command with a larger --budget goes on.`,
        );
      return EXIT.done;
    } catch (error) {
      throw unlessStopped(error, signal, "run", "The same command resumes it.");
    }
  },
});

async function planFor(
  {
    scenario = "",
    corpus,
    discovery,
    target,
  }: { scenario?: string; corpus?: string; discovery?: boolean; target?: string },
  request: RunRequest,
): Promise<Plan> {
  if (corpus !== undefined) return (await import("../studies/corpus/plan.ts")).planCorpus(corpus, request);
  if (discovery)
    return (await import("../studies/discovery/plan.ts")).planDiscovery(scenario, target, request);
  return (await import("../run/scenario-plan.ts")).planScenario(scenario, request);
}
