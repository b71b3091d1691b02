import { findMode } from "../record/formats/mode.ts";
import { count } from "../system/text/plural.ts";
import type { ArmTally } from "./arm-tally.ts";
import { ranked, total } from "./counter.ts";

/** What a reader must know before trusting a row. */
export function caveats(tally: ArmTally): string[] {
  const notes: string[] = [];
  if (tally.starts > 1) {
    notes.push(`the log holds ${tally.starts} starts of the server, and the counts cover them all.`);
  }
  if (tally.mode !== null && !findMode(tally.mode)) {
    notes.push(
      `"${tally.mode}" is not a mode that pdesk knows. It has its own row, with no surfaces offered.`,
    );
  }
  if (tally.docsDigests.size > 1) notes.push("the docs changed between starts, so the row mixes versions.");
  if (tally.starts === 0 && tally.paths.size === 0) {
    notes.push(
      "there is no start and no docs request; if the log was filtered, 0 fetches is not the true count.",
    );
  }
  if (tally.faults.size > 0) {
    const kinds = ranked(tally.faults).map(([reason, times]) => `${reason} ${times}`);
    const faults = count(total(tally.faults), "environment fault");
    notes.push(`${faults} (${kinds.join(", ")}); the calls that met them are not counted as API errors.`);
  }
  if (tally.unresolved.size > 0) {
    const requests = count(total(tally.unresolved), "request");
    notes.push(
      `${requests} followed a link that pdesk could not resolve; not counted as a fetch or dead end.`,
    );
  }
  if (tally.unclear > 0) {
    const requests = count(tally.unclear, "failed request");
    notes.push(
      `${requests} may be either a dead end or an API error; set docs.openapi or api.paths to settle it.`,
    );
  }
  if (tally.upstreamNamed) {
    notes.push(
      "an API answer named the upstream's own address, and whatever the agent sent there is not in the log.",
    );
  }
  return notes;
}

/** `ways` are the trials' `access`, each once. */
export function accessWarnings(ways: readonly string[]): string[] {
  if (ways.length <= 1 && !ways.includes("mixed")) return [];
  return [
    `The sandbox was reached in different ways (${ways.join(", ")}), and agents fetch differently over each.`,
  ];
}
