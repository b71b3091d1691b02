import type { TraceResult } from "../record/formats/trace.ts";
import { shellWord } from "../system/shell/word.ts";
import { printable } from "../system/text/printable.ts";
import { coverage } from "./trace.ts";

export interface InitResult extends TraceResult {
  file: string;
  /** What the user should still do. */
  notes: string[];
}

export function initForTerminal(result: InitResult, folder: string): string {
  const { file, outcomes, notes } = result;
  // A bare name could be taken for a built-in scenario's.
  const scenario = shellWord(/^[./]/.test(folder) ? folder : `./${folder}`);
  const list = (heading: string, lines: readonly string[]): string[] =>
    lines.length > 0 ? [[heading, ...lines.map((line) => `  ${printable(line)}`)].join("\n")] : [];
  return [
    `${printable(file)} is ready.`,
    coverage(result),
    ...list(
      "Outcomes:",
      outcomes.map(({ id, title, pages }) => `${id}. ${title}: ${pages.join(", ")}`),
    ),
    ...list("Before you measure:", notes),
    ...list("Next:", [
      `pdesk trace ${scenario}`,
      `pdesk check ${scenario}    # once it has a reference and a wrong app, to test the evidence`,
      `pdesk serve ${scenario} --docs-mode html`,
      `pdesk run ${scenario} --agent claude --out results`,
    ]),
  ].join("\n\n");
}
