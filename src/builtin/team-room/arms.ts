import { type PdeskError, usageError } from "../../system/error.ts";

export const TEAM_ROOM = "team-room";

/** Its one arm, where no package is assigned. */
export const UNASSIGNED = "unassigned";

export function noArms(): PdeskError {
  return usageError("usage", "The team room has no docs of its own, so it has no --arms.", "Leave it out.");
}
