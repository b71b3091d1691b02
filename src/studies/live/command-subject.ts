import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import * as v from "valibot";
import { withoutSearchKey } from "../../run/agents/search-key.ts";
import { environmentError } from "../../system/error.ts";
import { dotted, isObject, parseJson } from "../../system/json.ts";
import { inherited } from "../../system/process/environment.ts";
import { scratchFolder } from "../../system/process/scratch-folder.ts";
import { lastWords, runToEnd } from "../../system/process/shell-run.ts";
import { explainIssues } from "../../system/text/schema-mistake.ts";
import { leaksOf, type Redaction } from "../search/redaction.ts";
import { liveJsonSchema } from "./format.ts";
import { MarketReport } from "./market/format.ts";
import { faultText } from "./show/messages.ts";
import type { Subject, SubjectReply } from "./subject.ts";

const WITH_INPUT = 'exec /bin/sh -c "$0" <"$1"';
const CANNOT_RUN = [126, 127];
const DEEPEST = 50;

/** The user's own system, run where pdesk was, with the user's variables but for the search key. */
export function commandSubject(line: string, env: Record<string, string>, warehouseText: string): Subject {
  return {
    name: line,
    identity: line,
    warnings: [],
    checkReady: async () => {},
    async ask({ slot, tools, relayVariables, record, redaction, timeoutMs, signal }) {
      await using scratch = scratchFolder();
      const [question, warehouse] = [join(scratch.path, "question.txt"), join(scratch.path, "warehouse.csv")];
      writeFileSync(question, `${slot.question.ask}\n`);
      writeFileSync(warehouse, warehouseText);
      await using run = await runToEnd({
        argv: ["/bin/sh", "-c", WITH_INPUT, line, question],
        cwd: process.cwd(),
        env: {
          ...withoutSearchKey({ ...inherited(() => true), ...env }),
          ...relayVariables,
          PDESK_QUESTION: slot.question.ask,
          PDESK_WEB: slot.web ? "on" : "off",
          PDESK_WAREHOUSE: warehouse,
          PDESK_SEARCH_MCP_URL: tools.mcpUrl,
        },
        ...{ timeoutMs, signal },
      });
      signal.throwIfAborted();
      const printed = { stdout: redaction.redact(run.stdout), stderr: redaction.redact(run.stderr) };
      mkdirSync(record, { recursive: true });
      for (const [name, text] of Object.entries(printed)) writeFileSync(join(record, `${name}.txt`), text);

      const reply = readReport(run.stdout, redaction);
      if (run.code === 0) return reply;
      if (run.code === null) return { ...reply, trouble: faultText({ code: "command_timeout" }) };
      const said = lastWords({ stdout: "", stderr: printed.stderr });
      const trouble = faultText({ code: "command_failed", exitCode: run.code, lastWords: said });
      if (!CANNOT_RUN.includes(run.code)) return { ...reply, trouble };
      const remedy = "Mend the program, or give another --subject with a new --out.";
      return { ...reply, trouble, fault: environmentError("no_subject", trouble, remedy) };
    },
  };
}

/** The report is all of stdout, or else what begins on the last line that starts with a brace. */
function readReport(stdout: string, redaction: Redaction): SubjectReply {
  const data = [stdout, stdout.slice(stdout.lastIndexOf("\n{") + 1)]
    .map((text) => parseJson(text.trim()))
    .find(isObject);
  if (!data || isTooDeep(data, DEEPEST))
    return {
      silence: faultText({ code: "no_report", deepest: DEEPEST }),
    };
  const leaks = Object.entries(data).flatMap(([key, value]) =>
    leaksOf({ [key]: value }, `the report's ${key}`, redaction),
  );
  const parsed = v.safeParse(MarketReport, data);
  if (parsed.success) return { leaks, report: parsed.output };
  const [key, problem] = explainIssues(parsed.issues, liveJsonSchema("report"));
  return { leaks, silence: faultText({ code: "bad_report", key: dotted(key), problem }) };
}

function isTooDeep(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((each) => isTooDeep(each, levels - 1));
}
