import { environmentError, type PdeskError } from "../../system/error.ts";
import { remedyFor } from "../search/failures.ts";
import type { Provider } from "../search/provider.ts";
import { combineRedactions, leaksOf, type Redaction, redacted } from "../search/redaction.ts";
import { searchSession } from "../search/session.ts";
import { serveTools } from "../search/tool-server.ts";
import type { Observation, QuestionSlot } from "./format.ts";
import { openMarket } from "./market/market.ts";
import { marketTools } from "./market/tools.ts";
import type { Warehouse } from "./market/warehouse.ts";
import type { RecordSearch } from "./market/warehouse-search.ts";
import { openRelay } from "./relay.ts";
import { type LiveWarning, subjectFaultText, warningText } from "./show/messages.ts";
import type { Subject, SubjectReply } from "./subject.ts";

/** What every question of a run is asked with. */
export interface LiveSetup {
  subject: Subject;
  /** Undefined where the web is off for the whole run. */
  provider: Provider | undefined;
  redaction: Redaction;
  warehouse: Warehouse;
  searchRecords: RecordSearch;
  timeoutMs: number;
  signal: AbortSignal;
  now(): number;
}

/** Asks one question, once. `keep` is given all that is known before the subject starts, and again at each step. */
export async function observe(
  slot: QuestionSlot,
  setup: LiveSetup,
  record: string,
  keep: (observation: Observation) => void,
): Promise<{ observation: Observation; fault: PdeskError | undefined }> {
  const { subject, provider, warehouse, searchRecords, timeoutMs, signal, now } = setup;
  const askedAt = now();
  const ended = new AbortController();
  const onStep = (): void => {
    if (!ended.signal.aborted) keep(snapshot({ trouble: { code: "cut_off" } }, null));
  };
  const web =
    slot.web && provider
      ? searchSession(provider, { now, signal: ended.signal, onChange: onStep })
      : undefined;
  const market = openMarket({ web, warehouse, searchRecords, now });
  const relay = openRelay(web);
  const toolOptions = {
    market,
    searchRecords,
    onStep,
    hasWeb: web !== undefined,
    redact: setup.redaction.redact,
  };
  await using tools = serveTools(marketTools(toolOptions), relay.answer);
  const redaction = combineRedactions([relay.redaction(tools.url), setup.redaction]);

  function snapshot(reply: SubjectReply, elapsedMs: number | null): Observation {
    const { brief = null, plan = null, coverage, invented = null, ...state } = market.state();
    const report = reply.report ?? state.report ?? null;
    const { costUsd = null, tokens = null, contamination = [], leaks = [] } = reply;
    // The market search redacts what a model submits, so that is no leak, but it is worth knowing.
    const leaked = leaksOf(state.report ?? null, "", redaction);
    const warnings: LiveWarning[] = [
      ...state.warnings,
      ...Array.from(relay.refusals.values(), (refusal): LiveWarning => ({ code: "not_relayed", refusal })),
      ...leaked.map(({ kind }): LiveWarning => ({ code: "redacted", kind })),
    ];
    const trouble = reply.trouble ?? (report ? undefined : reply.whyNoReport);
    const observation: Observation = {
      format: 1,
      ...{ slot, askedAt, elapsedMs, brief, plan, coverage, report, invented },
      ...{ costUsd, tokens, contamination, leaks },
      ledger: { calls: web?.ledger.calls ?? [], evidence: web?.ledger.evidence ?? [] },
      trouble: trouble ? subjectFaultText(trouble) : null,
      keptSession: relay.keptSession(),
      warnings: warnings.map(warningText),
    };
    return {
      ...redacted(observation, redaction),
      slot,
    };
  }

  onStep();
  const relayVariables = relay.variables(tools.url);
  const reply = await subject
    .ask({ slot, tools, relayVariables, record, redaction, timeoutMs, signal })
    .finally(() => ended.abort());
  const observation = snapshot(reply, now() - askedAt);
  keep(observation);
  return { observation, fault: reply.fault ?? accountFault(observation) };
}

/** A key that is refused for one question would be refused for them all. */
function accountFault({ ledger }: Observation): PdeskError | undefined {
  const failure = ledger.calls.find(
    ({ failure }) => failure?.kind === "auth" || failure?.kind === "credit",
  )?.failure;
  return (
    failure && environmentError("search_account", `A search failed: ${failure.reason}.`, remedyFor(failure))
  );
}
