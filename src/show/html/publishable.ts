import { isAbsolute, normalize, resolve, sep } from "node:path";
import { html } from "hono/html";
import { maskKeys } from "../../system/secrets/mask.ts";
import { withoutPlaces } from "../../system/secrets/places.ts";
import { withoutOwnRegistries } from "../../system/secrets/registries.ts";
import { printableLines } from "../../system/text/printable.ts";
import { masked } from "../masked.ts";

const FOLDERS_OF_PATH =
  /(?<![\w/.~$}"']|without:)\/(?:[^\s"'/]+\/)+(?=[^\s"'/])|(?<=(?:^|\s)["'])\/(?:[^"'/]+\/)+(?=[^"'/])/g;

/** A copy fit for a page: keys masked, control characters spelled out, and files named without their machine's folders. */
export function publishable<Data>(data: Data): Data {
  return masked(data, (text, key) => {
    const short =
      key === "file" ? text.replace(/^.*[/\\]/, "") : key === "agent" ? commandWithoutFolders(text) : text;
    return withoutMachine(short);
  });
}

export function publishableText(text: string): string {
  return withoutMachine(maskKeys(text));
}

function withoutMachine(text: string): string {
  return printableLines(withoutPlaces(withoutOwnRegistries(text)));
}

/** For a command that the user typed. In other text, a word that begins with a slash may be a page or an API's path. */
export function commandWithoutFolders(command: string): string {
  return command.replace(FOLDERS_OF_PATH, "");
}

/**
 * Cuts the paths that a user named down to their last parts, wherever they stand in a page: in the names of runs and
 * arms, in warnings and in commands. Each keeps as many parts as tell it from the others.
 */
export function withoutFolders(paths: readonly string[]): (html: string) => string {
  // A trial is named by its log's path without the ending, and its folder has another.
  const named = paths
    .flatMap((path) => [path, normalize(path)])
    .map((path) => path.replace(/(\.log|[/\\]+)$/i, ""));
  const partsOf = (path: string): string[] => resolve(path).split(sep).filter(Boolean);
  const whole = [...new Set(named.map((path) => resolve(path)))].map(partsOf);
  const tellsApart = (depth: number): boolean =>
    new Set(whole.map((parts) => parts.slice(-depth).join("/"))).size === whole.length;
  let depth = 1;
  while (!tellsApart(depth)) depth++;
  const short = new Map(
    named
      .filter((path) => (isAbsolute(path) || path.startsWith("..")) && partsOf(path).length > 1)
      .map((path) => [
        String(html`${publishable(path)}`),
        String(html`${publishable(partsOf(path).slice(-depth).join("/"))}`),
      ]),
  );
  if (short.size === 0) return (page) => page;
  const longestFirst = [...short.keys()].sort((a, b) => b.length - a.length).map(RegExp.escape);
  const anyPath = new RegExp(`(?<![\\w/+.-])(?:${longestFirst.join("|")})(?![\\w-])`, "g");
  return (page) => page.replace(anyPath, (path) => short.get(path) ?? path);
}
