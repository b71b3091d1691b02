import { readManifest } from "../../record/manifest.ts";
import { trialFolderOf } from "../../record/trial-paths.ts";
import { type DocsMap, docsMapOf } from "../../score/experiment/docs-map.ts";
import type { Side } from "../../score/experiment/matchup.ts";
import { orElse } from "../../system/or-else.ts";

/** Null where no trial has a log of its docs. */
export function readDocsMap(sides: readonly Side[]): DocsMap | null {
  return docsMapOf(sides, ({ log, evidence }) => {
    const folder = evidence?.folder ?? (log && trialFolderOf(log));
    return folder ? orElse(() => readManifest(folder)?.pages, undefined) : undefined;
  });
}
