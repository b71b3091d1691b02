// What a text gives away of the machine that it was written on.
import { homedir } from "node:os";
import { once } from "../once.ts";

const HOME = /(?:\/home|\/Users|\b[A-Z]:\\{1,2}Users)[/\\]{1,2}[^/\\\s"']+|(?<![\w/.])\/root(?=\/)/g;
const IN_SCRATCH = String.raw`(?:workspace|home|app|built)\b`;
/** What stands before the workspace or the agent's home, in a temporary folder that pdesk made. */
const SCRATCH = new RegExp(
  String.raw`(?:(?<![\w/.~-])|(?<=file:\/\/|\\n))(?:(?:\/[\w.@+-]+){1,12})\/pdesk-[A-Za-z\d]{6}(?:\/(?=${IN_SCRATCH})|(?<=[A-Z\d].{0,5})\b\/?)`,
  "g",
);
/** Agents name a project's folder after its path, with dashes for slashes. */
const DASHED = /(?<=\/)-[\w-]{1,200}?-pdesk-[A-Za-z\d]{6}-(?=workspace)|(?<=\/)-(?:home|Users)-[^\s/"'-]+/g;

/** A home that is elsewhere, as on a build server. One as short as `/app` could be any API's path. */
const ownHome = once(() => {
  const home = homedir().replace(/[/\\]+$/, "");
  return home.split(/[/\\]/).length > 2 ? new RegExp(`${RegExp.escape(home)}(?![\\w-])`, "g") : HOME;
});

/** Home folders become `~`, and the way to pdesk's temporary folders is dropped. */
export function withoutPlaces(text: string): string {
  const short = text.includes("pdesk-") ? text.replace(SCRATCH, "") : text;
  return short.replace(DASHED, "").replace(ownHome(), "~").replace(HOME, "~");
}
