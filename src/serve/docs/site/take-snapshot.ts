import { usageError } from "../../../system/error.ts";
import { spellingsOf } from "../paths.ts";
import { copyBuiltFolder } from "./built-folder.ts";
import { crawlSite } from "./crawl.ts";
import { createSnapshot } from "./snapshot-file.ts";

export interface SnapshotRequest {
  /** As the scenario gives it. */
  site: string;
  /** The built folder, where `site` is not a URL. */
  folder: string | undefined;
  hosts: readonly string[];
  skip(path: string): boolean;
  file: string;
  onFetched(fetched: number): void;
}

export async function takeSnapshot({
  site,
  folder,
  hosts,
  skip,
  file,
  onFetched,
}: SnapshotRequest): Promise<void> {
  using writer = createSnapshot(file);
  const { collector, ...found } =
    folder === undefined
      ? await crawlSite(site, hosts, writer, onFetched)
      : copyBuiltFolder(folder, hosts, writer, skip);
  if (![...collector.kinds.values()].includes("page")) {
    throw usageError(
      "no_pages",
      `${site} has no page that could be copied.`,
      "Check that it serves HTML without a login.",
    );
  }
  collector.markUncopied();
  const counts = new Map<string, number>();
  for (const [path, { links }] of collector.wanted) {
    const at = spellingsOf(path).find((spelling) => collector.kinds.has(spelling)) ?? path;
    counts.set(at, (counts.get(at) ?? 0) + links);
  }
  for (const [path, links] of counts) writer.setLinks(path, links);
  writer.finish({ site, takenAt: new Date().toISOString(), ...found });
}
