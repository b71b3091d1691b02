/**
 * How it is known that nothing stands where a link points.
 * - `answered`: the site answered 404 or 410.
 * - `no_file`: the folder lacks the file that the link names.
 * - `no_route`: the site's configuration or the scenario declares all its pages, and this is not one.
 * - `not_in_skill`: a skill links to a file of its own that it does not hold.
 * - `unresolved`: pdesk has no such page, though the site's generator or host may add one.
 */
export type Absence = "answered" | "no_file" | "no_route" | "not_in_skill" | "unresolved";

export type LinkEvidence = { by: "link" } & (
  | { code: Absence; target: string }
  | { code: "no_anchor"; page: string; anchor: string }
  /** `needed` says that an outcome of the scenario rests on the page. */
  | { code: "unreached"; needed: boolean }
);

/** Why a link, an anchor or the way to a page was not checked. */
export type LinkUnchecked =
  "external" | "unseen" | "absent_section" | "unknown_headings" | "unknown_navigation";
