import { shortened } from "../../system/text/short-text.ts";

const MOST_LISTED = 5;

export function listed(paths: readonly string[]): string {
  const shown = paths.slice(0, MOST_LISTED).map((path) => shortened(path, 120));
  return shown.join(", ") + (paths.length > MOST_LISTED ? " and more" : "");
}
