import { relative } from "node:path";
import { NO_DOCS } from "../../record/formats/scenario.ts";
import type { DeclaredArm } from "../../record/formats/scenario-arm.ts";
import type { KeyPath } from "../../system/json.ts";
import { type CorpusRequest, SNAPSHOT_FILE } from "../docs/load-corpus.ts";
import type { ScenarioSource } from "./scenario-file.ts";

/** How an arm's docs depart from the scenario's. */
export interface DocsVariant extends Pick<DeclaredArm, "docs" | "edits"> {
  /** Where scenario.yaml declares it. */
  key?: KeyPath;
  /** The paths of pages. */
  withheld?: readonly string[];
}

type DocsSource = Pick<CorpusRequest, "docs" | "siteFolder" | "snapshotName" | "edits" | "unlisted">;

/** Where the docs lie on disk, for the scenario itself or for one of its arms. */
export function docsSourceOf(source: ScenarioSource, variant: DocsVariant, forAgents: string[]): DocsSource {
  const { config, onDisk, mistake } = source;
  const { docs: other = {}, key: armKey = [] } = variant;
  const moved = (other.folder ?? other.site) ? { folder: undefined, site: undefined } : {};
  const written = { ...(config.docs ?? NO_DOCS), ...moved, ...other };
  const keyOf = (name: string): KeyPath => [...(name in other ? armKey : []), "docs", name];
  const docs = {
    ...written,
    folder: written.folder && onDisk(keyOf("folder"), written.folder, "folder"),
    openapi: written.openapi && onDisk(keyOf("openapi"), written.openapi, "file"),
    llms: written.llms && onDisk(keyOf("llms"), written.llms, "file"),
    assets: written.assets.map((path, index) => onDisk(["docs", "assets", index], path, "folder")),
  };
  // As pages, skills and instructions would reach the arms that are meant to lack them.
  const asGlob = (path: string): string =>
    relative(docs.folder ?? ".", path)
      .replaceAll("\\", "/")
      .replace(/[*?[\]{}!]/g, "\\$&");
  docs.exclude = [...docs.exclude, ...forAgents.map(asGlob)];
  if (other.folder && other.site)
    throw mistake([...armKey, "docs"], "has both folder and site", "Remove one of them.");
  if (variant.edits && !docs.folder)
    throw mistake(
      [...armKey, "edits"],
      "needs a docs.folder to edit",
      "Build the edited site, and name it in this arm's docs.site.",
    );
  const ownSite = other.site !== undefined && other.site !== config.docs?.site;
  return {
    docs,
    // Once it is snapshotted, a built folder is no longer needed.
    siteFolder: () =>
      !docs.site || /^https?:\/\//i.test(docs.site) ? undefined : onDisk(keyOf("site"), docs.site, "folder"),
    snapshotName: ownSite
      ? `${SNAPSHOT_FILE}-${Bun.SHA256.hash(other.site ?? "", "hex").slice(0, 8)}`
      : undefined,
    edits: variant.edits && onDisk([...armKey, "edits"], variant.edits, "folder"),
    unlisted: variant.withheld,
  };
}
