import type { ClientUse } from "../score/clients.ts";
import type { Comparison } from "../score/experiment/comparison-format.ts";
import type { ArmReport } from "../score/experiment/report-format.ts";
import { count, grouped } from "../system/text/plural.ts";
import { NOT_AVAILABLE } from "./score-cells.ts";
import type { Section } from "./section.ts";
import { tableSection } from "./section.ts";

const MOST_SHOWN = 10;
const WEB_FETCH = "Claude-User";
const NAMES = new Map([
  [WEB_FETCH, "Claude Code's WebFetch"],
  ["claude-code", "Claude Code's MCP client"],
  ["codex-mcp-client", "Codex's MCP client"],
  ["ChatGPT-User", "OpenAI's web tool"],
]);

/** A column for each trial or arm. `clients` is null for one with no log. */
export function clientsSection(
  columns: readonly { label: string; clients: readonly ClientUse[] | null }[],
  of: "trial" | "arm",
): Section[] {
  const all = columns.flatMap(({ clients }) => clients ?? []).sort((a, b) => b.fetches - a.fetches);
  const names = [...new Set(all.map(({ client }) => client))];
  const rows = names.slice(0, MOST_SHOWN).map((name) => [
    NAMES.get(name) ?? name,
    ...columns.map(({ clients }) => {
      if (!clients) return NOT_AVAILABLE;
      const { fetches = 0, trials = 0 } = clients.find(({ client }) => client === name) ?? {};
      return grouped(fetches) + (of === "arm" && trials > 0 ? ` in ${count(trials, "attempt")}` : "");
    }),
  ]);
  const notes = [
    ...(names.includes(WEB_FETCH)
      ? ["WebFetch shows the model a summary of each page, and not the page."]
      : []),
    ...(names.length > MOST_SHOWN
      ? [`--json also lists ${count(names.length - MOST_SHOWN, "other client")}.`]
      : []),
  ];
  return tableSection(
    "Reads of the docs, by client",
    ["Client", ...columns.map(({ label }) => label)],
    rows,
    notes,
  );
}

export function armClientsSection(arms: readonly Pick<ArmReport, "name" | "clients">[]): Section[] {
  return clientsSection(
    arms.map(({ name, clients }) => ({ label: name, clients })),
    "arm",
  );
}

export function comparedClientsSection({ base, candidate, clients }: Comparison): Section[] {
  return armClientsSection([
    { name: base, clients: clients.base },
    { name: candidate, clients: clients.candidate },
  ]);
}
