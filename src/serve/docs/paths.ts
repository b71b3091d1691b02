import type { Surface } from "../../record/formats/mode.ts";

/** The longest chain of redirects that is followed. */
export const MOST_REDIRECTS = 10;

const PICTURE = /\.(png|jpe?g|gif|svg|webp|avif|ico|bmp|mp4|webm|mov|mp3)$/i;
const SITE_FURNITURE = /\.(css|m?js|map|woff2?|ttf|otf|eot|wasm|webmanifest)$/i;
const OPENAPI_NAME =
  /(^|\/)((open-?api|swagger)[^/]*\.(json|ya?ml)|[^/]*\.openapi\.(json|ya?ml)|api-docs(\.\w+)?)$/;
const OPENAPI_TEXT = /(^|[{,]\s*)["']?(openapi|swagger)["']?\s*:\s*["']?[23]\.\d/m;

/** A URL path as the corpus keys it: decoded, with accents composed, as macOS and Linux store them differently. */
export function decodePath(path: string): string {
  if (!/[%\u0080-\uffff]/.test(path)) return path;
  try {
    return decodeURIComponent(path).normalize("NFC");
  } catch {
    return path;
  }
}

/** The inverse of `decodePath`, safe in a Markdown link and in a header. */
export function encodePath(path: string): string {
  return encodeURI(path.toWellFormed()).replace(
    /[()?#']/g,
    (character) => `%${character.charCodeAt(0).toString(16).toUpperCase()}`,
  );
}

/** Where a page's Markdown is: `/guide/`, `/guide.html` and `/guide` all give `/guide.md`. */
export function markdownPathOf(path: string, root: string): string {
  const stem = path.replace(/\/$|\.html?$/, "");
  return `${stem === root ? `${root}/index` : stem}.md`;
}

/** The page that a Markdown path stands for: `/guide.md` gives `/guide`, and `/guide/index.md` gives `/guide/`. */
export function pagePathOf(markdownPath: string): string {
  return markdownPath.replace(/(?:(?<=\/)index)?\.md$/, "");
}

export function isPicture(path: string): boolean {
  return PICTURE.test(path);
}

/** Files that a browser fetches to draw a page. They are never a docs fetch or a dead end. */
export function isPassive(path: string): boolean {
  return PICTURE.test(path) || SITE_FURNITURE.test(path);
}

/** A path with its spelling taken out: encoding, case, doubled slashes, matrix parameters, trailing marks. */
export function plainSpelling(path: string): string {
  return decodePath(decodePath(path))
    .toLowerCase()
    .replace(/;[^/]*/g, "")
    .replace(/[/\\]+/g, "/")
    .replace(/(?<![/.\s])[/.\s]+$/, "");
}

/** The surface that a path asks for by its name alone, in any spelling. */
export function surfaceNamedBy(path: string): Surface | undefined {
  const plain = plainSpelling(path);
  if (/(^|\/)llms(-\w+)*\.txt$/.test(plain)) return "llms";
  if (/\.(mdx?|markdown)(\.txt)?$|\/_sources\/.*\.txt$/.test(plain)) return "markdown";
  if (OPENAPI_NAME.test(plain) || plain === "/openapi") return "openapi";
  return /(^|\/)mcp$/.test(plain) ? "mcp" : undefined;
}

export function looksLikeOpenApi(text: string): boolean {
  return OPENAPI_TEXT.test(text) && /["'\s](paths|webhooks)["']?\s*:/.test(text);
}

/** The surface that a file other than a page belongs to. Undefined for a passive one. */
export function surfaceOfFile(path: string, text: () => string): Surface | undefined {
  if (isPassive(path)) return undefined;
  return (
    surfaceNamedBy(path) ?? (/\.(json|ya?ml)$/i.test(path) && looksLikeOpenApi(text()) ? "openapi" : "html")
  );
}

/** Splits `page?query#part` into the path and the rest. */
export function splitTarget(target: string): [path: string, suffix: string] {
  const at = target.search(/[?#]/);
  return at === -1 ? [target, ""] : [target.slice(0, at), target.slice(at)];
}

/** The path that a link or a redirect leads to, as the corpus keys it. */
export function pathOfTarget(target: string): string {
  return decodePath(splitTarget(target)[0]);
}

export function isExternal(target: string): boolean {
  return /^([a-z][a-z\d+.-]*:|\/\/)/i.test(target);
}

export function isWithin(path: string, prefix: string): boolean {
  return path === prefix || path.startsWith(`${prefix}/`);
}

/** The path of a URL with no trailing slash, so the root is "". */
export function prefixOf(url: string): string {
  return new URL(url).pathname.replace(/\/+$/, "");
}

/** The paths that a static host would try for a request, the exact one first. */
export function spellingsOf(path: string): string[] {
  const bare = path.replace(/\/(index\.html?)?$/, "");
  return [...new Set([path, `${bare}/`, bare, `${bare}.html`])];
}

/** The folders that hold a file, nearest first: `a/b/c.md` gives `a/b`, `a` and the empty name. */
export function foldersAbove(name: string): string[] {
  const steps = name.split("/");
  return steps.map((_step, depth) => steps.slice(0, depth).join("/")).reverse();
}
