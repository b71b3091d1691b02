import { pageAsMarkdown } from "./markdown.ts";
import type { ScoreResult } from "./score-result.ts";
import { scoreSections } from "./score-sections.ts";
import { terminalTable } from "./table.ts";
import { sectionForTerminal } from "./terminal.ts";

export function scoreForTerminal(result: ScoreResult): string {
  return scoreSections(result)
    .map((section, index) => {
      const { table, notes = [] } = section;
      if (index > 0 || !table) return sectionForTerminal(section);
      return [terminalTable(table.head, table.rows), notes.join("\n")].filter(Boolean).join("\n\n");
    })
    .join("\n\n");
}

export function scoreAsMarkdown(result: ScoreResult): string {
  return pageAsMarkdown({ verdict: [], sections: scoreSections(result), warnings: result.warnings });
}
