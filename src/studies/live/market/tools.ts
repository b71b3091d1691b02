import * as v from "valibot";
import { text } from "../../../record/formats/fields.ts";
import { described } from "../../../record/formats/scenario-fields.ts";
import type { McpService } from "../../../system/http/mcp-endpoint.ts";
import { asyncTool, type ToolResult, tool } from "../../../system/http/mcp-tool.ts";
import { Brief, Leads, SubmittedReport } from "./format.ts";
import instructions from "./instructions.txt" with { type: "text" };
import type { Market, SearchStep } from "./market.ts";
import { hasUsableExcerpt, isRecord, type Source } from "./sources.ts";
import type { RecordSearch } from "./warehouse-search.ts";

interface MarketToolOptions {
  market: Market;
  hasWeb: boolean;
  searchRecords: RecordSearch;
  /** Applied to all that the model is shown. */
  redact(text: string): string;
  /** Called when the search has taken a step. */
  onStep(): void;
}

export function marketTools({
  market,
  hasWeb,
  searchRecords,
  redact,
  onStep,
}: MarketToolOptions): McpService<undefined> {
  const result = (value: object, failed = false): ToolResult<undefined> => ({
    text: JSON.stringify(value, (_key, each: unknown) => (typeof each === "string" ? redact(each) : each)),
    failed,
    trace: undefined,
  });
  const stepResult = (step: SearchStep): ToolResult<undefined> => {
    onStep();
    if ("refused" in step) return result(step, true);
    const { plan, failure, sources } = step;
    const documents = sources.filter((source) => !isRecord(source)).map(shown);
    const records = sources.filter(isRecord).map(shown);
    return result(
      { failure, plan, documents, records, coverage: market.state().coverage },
      failure !== undefined,
    );
  };

  const discover = asyncTool({
    name: "discover",
    description: `Search ${hasWeb ? "the web and the seller's own records" : "the seller's own records (the web is off)"} for companies that show a buying signal. Once a question.`,
    input: Brief,
    readOnly: true,
    run: async (brief) => stepResult(await market.discover(brief)),
  });
  const verify = asyncTool({
    name: "verify",
    description:
      "Look for other sources on up to five candidates. Once a question. In the report, cite those that agree in evidence_ids and those that do not in contradicted_by.",
    input: Leads,
    readOnly: true,
    run: async ({ candidates }) => stepResult(await market.verify(candidates)),
  });
  const records = tool({
    name: "search_records",
    description:
      "Look up words in the seller's own records. It does not use the web, and may be called often.",
    input: v.object({
      words: described(text(300), "A name, a place or an event. A record needs any one word."),
    }),
    readOnly: true,
    run: ({ words }) => result({ records: searchRecords({ words }).map(shown) }),
  });
  const submit = tool({
    name: "submit_report",
    description:
      "Give your final answer. Duplicates are merged, and sources and statuses are added from the ledger.",
    input: SubmittedReport,
    readOnly: false,
    run(submitted) {
      const report = market.submit(submitted);
      if ("refused" in report) return result(report, true);
      const { coverage } = market.state();
      onStep();
      return result({ ...report, coverage });
    },
  });
  return { name: "search", instructions, tools: [discover, ...(hasWeb ? [verify] : []), records, submit] };
}

function shown(source: Source): object {
  const { id, url, date, excerpts } = source;
  if (isRecord(source)) return { id, ...source.company, date, url, excerpts };
  return { id, url, title: source.title, date, excerpts: hasUsableExcerpt(source) ? excerpts : [] };
}
