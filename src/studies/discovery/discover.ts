import type { Agent, AgentRun, Assignment } from "../../run/agents/agent.ts";
import { ROUND_THE_TOOLS } from "../../run/agents/contamination/finder.ts";
import { bytesAt } from "../../system/workspace-files.ts";
import type { Provider } from "../search/provider.ts";
import { searchSession } from "../search/session.ts";
import { serveTools } from "../search/tool-server.ts";
import { ACCOUNT_FILE } from "./account.ts";
import { flagsOn, readChoice } from "./choice.ts";
import { MANIFESTS } from "./dependencies.ts";
import type { DiscoveryRecord } from "./format.ts";
import type { Target } from "./leaks.ts";
import type { DiscoveryFiles } from "./record.ts";
import { confirmed, outageIn, searchFault } from "./search-fault.ts";
import { MOST_CALLS, searchTools } from "./search-tools.ts";
import { spellingsOf } from "./spellings.ts";
import { type Searching, targetResult } from "./target-result.ts";

const LARGEST_KEPT = 20 * 2 ** 20;

export interface Discovery {
  provider: Provider;
  target: Target | undefined;
  /** The scenario's own request. */
  brief: string;
  now(): number;
}

export interface Discovered {
  run: AgentRun;
  files: DiscoveryFiles;
  flags: string[];
}

/** Runs an agent with the search tools, and reads what it searched for and chose. It is told nothing back. */
export async function discover(
  agent: Agent,
  assignment: Assignment,
  discovery: Discovery,
): Promise<Discovered> {
  const { provider, target, brief, now } = discovery;
  const { workspace, signal } = assignment;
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
  await using server = serveTools(tools);
  const run = await agent
    .run({ ...assignment, searchMcpUrl: server.mcpUrl, searchFailed: outage.promise })
    .finally(() => ended.abort());

  const [{ ledger }, { shown }] = [session, tools];
  const evidence = new Map<string, string | Buffer>([["prompt.txt", assignment.prompt]]);
  for (const { call, source, text } of shown)
    if (call.kind === "open") evidence.set(`pages/${call.id}-${source.id}.md`, text);
  const neverConnected = !run.fault && agent.connectsToMcp && !server.wasReached();
  const fault = (await confirmed(searchFault(ledger.calls, neverConnected), provider, signal)) ?? run.fault;
  if (fault) return { run: { ...run, fault }, files: { ledger, evidence }, flags: [] };

  for (const name of [...MANIFESTS, ACCOUNT_FILE]) {
    const bytes = bytesAt(workspace, name, LARGEST_KEPT);
    if (bytes) evidence.set(`app/${name}`, bytes);
  }
  const wasReturned = (name: string): boolean => {
    const { nameIn } = spellingsOf(name, brief);
    return shown.some(({ text }) => nameIn(text) !== undefined);
  };
  const choice = await readChoice({ workspace, target: target?.name, wasReturned, signal });
  const { startedAt, endedAt, contamination } = run;
  const wentRound = contamination.some((each) => each.includes(ROUND_THE_TOOLS));
  const searching: Searching = { calls: ledger.calls, shown, startedAt, wentRound };
  const searchMs = ledger.calls.reduce((sum, { elapsedMs }) => sum + (elapsedMs ?? 0), 0);
  const record: DiscoveryRecord = {
    format: 1,
    hermetic: ledger.hermetic,
    target: target ? targetResult(target, searching, choice) : null,
    ...callsIn(searching),
    ...choice,
    time: { startedAt, agentMs: endedAt - startedAt, searchMs },
  };
  const limit = tools.ranOut() ? [`The agent was refused more than ${MOST_CALLS} searches and pages.`] : [];
  return { run, files: { record, ledger, evidence }, flags: [...flagsOn(choice), ...limit] };
}

function callsIn({ calls, shown, startedAt }: Searching): Pick<DiscoveryRecord, "searches" | "sources"> {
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
