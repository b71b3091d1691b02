import type { Contamination } from "../record/formats/contamination.ts";

const MOST_STORED = 50;

const DEEDS = {
  outside_workspace: "Reached outside the workspace",
  outside_sandbox: "Fetched from outside the sandbox",
  web_search: "Searched the web",
  fetch_without_tools: "Fetched round pdesk's search tools",
  search_without_tools: "Searched round pdesk's search tools",
};

/** The lines that a row stores, each of them once. */
export function contaminationLines(found: readonly Contamination[]): string[] {
  const lines = found.map(
    (each) => `${each.code === "off_limits" ? `Read ${each.what}` : DEEDS[each.code]}: ${each.target}`,
  );
  return [...new Set(lines)].slice(0, MOST_STORED);
}
