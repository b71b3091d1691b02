import { pageAsMarkdown } from "./markdown.ts";
import type { ScoreResult } from "./score-result.ts";
import { scoreSections } from "./score-sections.ts";

export function scoreAsMarkdown(result: ScoreResult): string {
  return pageAsMarkdown({ verdict: [], sections: scoreSections(result), warnings: result.warnings });
}
