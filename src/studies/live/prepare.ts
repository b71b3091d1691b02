import { existsSync } from "node:fs";
import { configFolder } from "../../record/seals/keys.ts";
import { requireFile } from "../../run/agents/command/find.ts";
import { anchorCommand } from "../../run/agents/command/named-files.ts";
import { usageError } from "../../system/error.ts";
import { once } from "../../system/once.ts";
import type { ConfinementChoice } from "../../system/process/find-confinement.ts";
import { secretsInCommand } from "../../system/secrets/find.ts";
import { remember } from "../../system/secrets/known.ts";
import { maskKeys } from "../../system/secrets/mask.ts";
import { connectProvider, redactionIn } from "../search/parallel.ts";
import { redacted } from "../search/redaction.ts";
import type { SealedQuestions } from "./format.ts";
import { type RecordSearch, recordSearch } from "./market/warehouse-search.ts";
import type { LiveSetup } from "./observe.ts";
import { loadQuestions, type Overrides } from "./questions.ts";
import { warningText } from "./show/messages.ts";
import { agentSubject, commandSubject } from "./subject.ts";

interface LiveRequest extends Overrides, ConfinementChoice, Pick<LiveSetup, "timeoutMs" | "signal" | "now"> {
  questions: string;
  subject: { agent: string; model: string | undefined } | { command: string };
  env: Record<string, string>;
  out: string;
}

/** Checks the inputs. No question is asked, and nothing is written. */
export async function prepareLive(
  request: LiveRequest,
): Promise<{ setup: LiveSetup; asked: SealedQuestions }> {
  const { env, out, timeoutMs, signal, now } = request;
  const { questions, targets, web, warehouse, warehouseText, files, warnings } = loadQuestions(
    request.questions,
    request,
  );
  const provider = web ? connectProvider() : undefined;
  const redaction = provider ?? redactionIn();
  if ("command" in request.subject) remember(secretsInCommand(request.subject.command));
  if ("command" in request.subject) provider?.refuseKeyIn({ ...env, "--subject": request.subject.command });
  // Once it is sealed, a mistyped path could be mended only in a new folder.
  const program =
    "command" in request.subject ? anchorCommand(request.subject.command, [], false).program : undefined;
  if (program?.includes("/") && !existsSync(out)) requireFile(program, "subject");
  const subject =
    "command" in request.subject
      ? commandSubject(request.subject.command, env, warehouseText)
      : await agentSubject({ ...request.subject, env }, [out, configFolder(), ...files], request);

  const digest = (value: unknown): string => Bun.SHA256.hash(JSON.stringify(value), "hex");
  const index = once(() => recordSearch(warehouse));
  const searchRecords: RecordSearch = (query) => index()(query);
  return {
    setup: { subject, provider, redaction, warehouse, searchRecords, timeoutMs, signal, now },
    asked: {
      format: 1,
      kind: provider ? (provider.hermetic ? "hermetic" : "live") : "web off",
      ...{ questions, targets },
      warehouse: { records: warehouse.records.length, sha256: digest(warehouse.records) },
      subject: { name: redacted(maskKeys(subject.name), redaction), sha256: digest(subject.identity) },
      warnings: redacted([...warnings, ...subject.warnings].map(warningText), redaction),
    },
  };
}

/** A resumed run must have the questions, targets, records and subject that it was sealed with. */
export function refuseChanged(sealed: SealedQuestions, asked: SealedQuestions, path: string): void {
  const changed = Object.entries({
    "the questions": !Bun.deepEquals(sealed.questions, asked.questions),
    "the targets": !Bun.deepEquals(sealed.targets, asked.targets),
    "the warehouse": sealed.warehouse.sha256 !== asked.warehouse.sha256,
    [`the subject (it was ${sealed.subject.name})`]: sealed.subject.sha256 !== asked.subject.sha256,
    [`the kind of run (it was ${sealed.kind})`]: sealed.kind !== asked.kind,
  }).flatMap(([what, differs]) => (differs ? what : []));
  if (changed.length === 0) return;
  throw usageError(
    "sealed_questions",
    `${path} was sealed with other inputs. Changed: ${changed.join("; ")}.`,
    "Put them back to go on, or begin a new run with another --out.",
  );
}
