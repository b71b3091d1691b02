import { type Fault, faultFrom } from "../../record/formats/fault.ts";
import type { AgentRun } from "../../run/agents/agent.ts";
import type { Round, Task, Trial } from "../../run/task.ts";
import { bytesAt } from "../../system/workspace-files.ts";
import { confirmFault, outageIn, searchFault } from "../search/attempt-fault.ts";
import type { Provider } from "../search/provider.ts";
import { searchSession } from "../search/session.ts";
import { serveTools } from "../search/tool-server.ts";
import { ACCOUNT_FILE, flagsOf, MANIFESTS, readChoice } from "./choice.ts";
import type { DiscoveryRecord } from "./format.ts";
import { type DiscoveryFiles, sealDiscovery } from "./record.ts";
import searchRequest from "./request.txt" with { type: "text" };
import { MOST_CALLS, searchTools } from "./search-tools.ts";
import { type ChoiceFlag, flagText } from "./show/messages.ts";
import { spellingsOf, type Target } from "./spellings.ts";
import { type SearchHistory, targetResult } from "./target-result.ts";

const LARGEST_KEPT = 20 * 2 ** 20;

interface DiscoverySetup {
  provider: Provider;
  target: Target | undefined;
  /** The scenario's own request. */
  brief: string;
}

interface DiscoveryResult {
  /** A fault of the search, or else of the agent's run. With one, no choice is recorded. */
  fault?: Fault;
  files: DiscoveryFiles;
  flags: ChoiceFlag[];
}

interface RunningSearch {
  session: ReturnType<typeof searchSession>;
  tools: ReturnType<typeof searchTools>;
  server: ReturnType<typeof serveTools>;
  /** Settles, with the reason, if the provider stops working. */
  failed: Promise<string>;
  /** Cuts off the calls that are still under way. */
  stop(): void;
}

function withSearchRequest(asked: string): string {
  return `${asked.trim()}\n\n${searchRequest.trim()}`;
}

/** A scenario's task, whose agent also has the search tools. Its choice is sealed before its app is graded. */
export function discoveryTask(plain: Task, discovery: DiscoverySetup): Task {
  const { provider, target } = discovery;
  return {
    ...plain,
    prompt: withSearchRequest(plain.prompt),
    // The figures on repairs are for a package that was assigned.
    countsRounds: false,
    async open(trial, held) {
      const setup = await plain.open(trial, held);
      const flags: ChoiceFlag[] = [];
      return {
        startRound: async (running) =>
          withSearch(
            await setup.startRound(running),
            startSearch(provider, trial, running),
            discovery,
            trial,
            flags,
          ),
        grade: setup.grade,
        end: () => ({
          ...setup.end?.(),
          flags: flags.map(flagText),
          discovery: { target: target?.name ?? null, hermetic: provider.hermetic },
        }),
      };
    },
  };
}

/** What is worth flagging in the agent's choice is added to `flags`. */
function withSearch(
  round: Round,
  search: RunningSearch,
  discovery: DiscoverySetup,
  trial: Trial,
  flags: ChoiceFlag[],
): Round {
  const prompt = withSearchRequest(round.assignment.prompt);
  return {
    assignment: {
      ...round.assignment,
      prompt,
      searchMcpUrl: search.server.mcpUrl,
      searchFailed: search.failed,
    },
    async finish(run) {
      search.stop();
      try {
        const found = await collectDiscovery(run, prompt, search, discovery, trial);
        await sealDiscovery(trial.folder, found.files, trial.now());
        flags.push(...found.flags);
        return await round.finish({ ...run, fault: found.fault });
      } catch (error) {
        trial.signal.throwIfAborted();
        // With no record of the choice, an app that passes shows nothing.
        return [{ ...faultFrom(error, "unknown"), changedTask: true }];
      }
    },
  };
}

function startSearch(provider: Provider, { now }: Trial, running: AsyncDisposableStack): RunningSearch {
  const outage = Promise.withResolvers<string>();
  const ended = new AbortController();
  const session = searchSession(provider, {
    now,
    signal: ended.signal,
    onChange({ calls }) {
      const failure = outageIn(calls);
      if (failure) outage.resolve(failure.reason);
    },
  });
  const tools = searchTools(session);
  const server = running.use(serveTools(tools));
  const stop = (): void => ended.abort();
  running.defer(stop);
  return { session, tools, server, failed: outage.promise, stop };
}

/** Reads what the agent searched for and chose. It is told nothing back. */
async function collectDiscovery(
  run: AgentRun,
  prompt: string,
  { session, tools, server }: RunningSearch,
  { provider, target, brief }: DiscoverySetup,
  { agent, workspace, signal }: Trial,
): Promise<DiscoveryResult> {
  const [{ ledger }, { shown }] = [session, tools];
  const evidence = new Map<string, string | Buffer>([["prompt.txt", prompt]]);
  for (const { call, source, text } of shown)
    if (call.kind === "open") evidence.set(`pages/${call.id}-${source.id}.md`, text);
  const neverConnected = !run.fault && agent.connectsToMcp && !server.wasReached();
  const fault =
    (await confirmFault(searchFault(ledger.calls, neverConnected), provider, signal)) ?? run.fault;
  if (fault) return { fault, files: { ledger, evidence }, flags: [] };

  for (const name of [...MANIFESTS, ACCOUNT_FILE]) {
    const bytes = bytesAt(workspace, name, LARGEST_KEPT);
    if (bytes) evidence.set(`app/${name}`, bytes);
  }
  const wasReturned = (name: string): boolean => {
    const { nameIn } = spellingsOf(name, brief);
    return shown.some(({ text }) => nameIn(text) !== undefined);
  };
  const choice = await readChoice({ workspace, target: target?.name, wasReturned, signal });
  const { startedAt, endedAt, bypassedSearchTools } = run;
  const bypassedTools = bypassedSearchTools === true;
  const history: SearchHistory = { calls: ledger.calls, shown, startedAt, bypassedTools };
  const searchMs = ledger.calls.reduce((sum, { elapsedMs }) => sum + (elapsedMs ?? 0), 0);
  const record: DiscoveryRecord = {
    format: 1,
    hermetic: ledger.hermetic,
    target: target ? targetResult(target, history, choice) : null,
    ...callsIn(history),
    ...choice,
    time: { startedAt, agentMs: endedAt - startedAt, searchMs },
  };
  const flags = flagsOf(choice);
  if (tools.ranOut()) flags.push({ code: "out_of_calls", most: MOST_CALLS });
  return { files: { record, ledger, evidence }, flags };
}

function callsIn({ calls, shown, startedAt }: SearchHistory): Pick<DiscoveryRecord, "searches" | "sources"> {
  const { search = [], open = [] } = Object.groupBy(calls, ({ kind }) => kind);
  const urlsOf = (id: string): string[] =>
    shown.flatMap(({ call, source }) => (call.id === id ? source.url : []));
  return {
    searches: search.map(({ id, queries, ok, startedAt: at }) => ({
      ...{ call: id, atMs: at - startedAt, queries, ok },
      results: urlsOf(id),
    })),
    sources: open.flatMap(({ id, urls, startedAt: at }) =>
      urls.map((url) => ({ call: id, atMs: at - startedAt, url, opened: urlsOf(id).length > 0 })),
    ),
  };
}
