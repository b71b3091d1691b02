import type { ScoreResult } from "../formats/score.ts";
import { scoreSections } from "./score-sections.ts";
import { terminalTable } from "./table.ts";

export function scoreForTerminal({ rows }: ScoreResult): string {
  return scoreSections(rows)
    .map(({ title, head, rows, notes }, index) => {
      const table = rows.length > 0 ? terminalTable(head, rows) : "";
      if (index === 0) return [table, "", ...notes].join("\n");
      const body = [table, ...notes].filter(Boolean).join("\n");
      return `${title}\n${body.replace(/^/gm, "  ")}`;
    })
    .join("\n\n");
}
