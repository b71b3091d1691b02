import { basename, extname, join } from "node:path/posix";
import { asObject, asText, type JsonObject, parseJson } from "../../system/json.ts";
import { inQuotes } from "../../system/text/in-quotes.ts";
import { bytesAt, entriesUnder } from "../../system/workspace-files.ts";
import type { Tarball } from "./package-tarball.ts";

const MOST_BYTES = 2 * 2 ** 20;
const MOST_FILES = 2000;
const SOURCE = /\.([cm]?[jt]sx?|html|vue|svelte|css|sh)$|(^|\/)tsconfig[\w.-]*\.json$/;
const NOT_THE_APP =
  /(^|\/)(\.[^/]+|node_modules|tests?|__tests__|e2e)$|(^|[/._-])(test|spec)\.\w+$|\.d\.[cm]?ts$|^dist$/;
const ENTRY = /^(app|index|main|server|tsconfig.*|.*\.config)$/;
const SERVER = /\b(listen|createServer)\(|["']node:/;

export interface Placed {
  /** From the workspace. */
  tarball: string;
  docs: string;
}

/**
 * Why the app is not one built from the assigned package, by its manifest and its source. Tests, types, comments,
 * an import that nothing uses and a file that nothing reaches do not count as use.
 */
export function whyUnused(root: string, assigned: Tarball, placed: Placed): string | undefined {
  const { name, bytes } = assigned;
  const manifest = asObject(parseJson(bytesAt(root, "package.json", MOST_BYTES)?.toString() ?? ""));
  const wanted = asText({ ...asObject(manifest.devDependencies), ...asObject(manifest.dependencies) }[name]);
  if (!wanted) return `The app's package.json does not depend on ${name}.`;
  const fromVendor = join(wanted.replace(/^file:/, "")) === placed.tarball;
  if (!fromVendor && !isLockedTo(root, assigned))
    return `The app's package.json takes ${name} from ${inQuotes(wanted)}, not from the assigned ${placed.tarball}.`;
  if (fromVendor && !bytesAt(root, placed.tarball, bytes.length)?.equals(bytes))
    return `The assigned ${placed.tarball} was changed or removed.`;

  const scripts = workingScripts(manifest);
  const words = scripts.split(/[\s;&|=]+/);
  if (assigned.bins.some((bin) => words.includes(bin)) || namesIt(scripts, name)) return undefined;
  const used = reachedCode(root, scripts, placed.docs).some((code) => namesIt(code, name));
  return used ? undefined : `Nothing that the app runs imports and uses ${name}.`;
}

/** The scripts that build or start an app, one a line. */
export function workingScripts(manifest: JsonObject): string {
  return Object.entries(asObject(manifest.scripts))
    .flatMap(([script, line]) => (/test|lint/.test(script) ? [] : (asText(line) ?? [])))
    .join("\n");
}

/** `npm install NAME@VERSION` rewrites the entry, and may still get the very same bytes. */
function isLockedTo(root: string, { name, bytes }: Tarball): boolean {
  const lock = asObject(parseJson(bytesAt(root, "package-lock.json", 10 * MOST_BYTES)?.toString() ?? ""));
  const { integrity } = asObject(asObject(lock.packages)[`node_modules/${name}`]);
  return integrity === `sha512-${Bun.SHA512.hash(bytes, "base64")}`;
}

export function namesIt(code: string, name: string): boolean {
  const escaped = RegExp.escape(name);
  const specifier = `["'\`]${escaped}(/[^"'\`]*)?["'\`]`;
  const forms = [
    String.raw`\bfrom\s*${specifier}`,
    // A `require` made by createRequire may go by any name.
    String.raw`(\b(import|resolve|\w*[rR]eq(uire)?)|import\.meta\.url\))\s*\(\s*${specifier}`,
    String.raw`node_modules(/|["'],\s*["'])${escaped}(?![\w.-])`,
    String.raw`ImportSource"?\s*:\s*${specifier}|import-source=${escaped}\b`,
    // In a browser, or by an entry such as `NAME/register`, a library may do all its work just by being loaded.
    String.raw`\bimport\s*["']${escaped}/`,
    ...(SERVER.test(code) ? [] : [String.raw`\bimport\s*${specifier}`]),
  ];
  return new RegExp(forms.join("|")).test(code);
}

/** A bundler may take in a file in many ways, so to be named by a reached file is enough. `scripts` comes first. */
export function reachedCode(root: string, scripts: string, docs?: string): string[] {
  const waiting = new Set(
    entriesUnder(root, (path) => path === docs || NOT_THE_APP.test(path))
      .filter(({ path, stats }) => stats?.isFile() && SOURCE.test(path))
      .map(({ path }) => path)
      .take(MOST_FILES),
  );
  const reached = [scripts];
  for (const text of reached) {
    for (const path of waiting) {
      const stem = basename(path, extname(path));
      const named = new RegExp(`(?<![\\w-])${RegExp.escape(stem)}\\.\\w|/${RegExp.escape(stem)}["'\`]`);
      if (!ENTRY.test(stem) && !named.test(text) && !/\*\.[jt]s/.test(text)) continue;
      waiting.delete(path);
      reached.push(runningPart(path, bytesAt(root, path, MOST_BYTES)?.toString() ?? ""));
    }
  }
  return reached;
}

function runningPart(path: string, source: string): string {
  if (!/\.[cm]?[jt]sx?$/.test(path)) return source.replace(/<!--.*?-->/gs, "");
  // JSX uses its factory without naming it.
  const jsx = path.endsWith("x");
  try {
    const loader = jsx ? "tsx" : "ts";
    // @ts-expect-error Bun's types lack `false`, without which a macro in the agent's code would run within pdesk.
    const transpiler = new Bun.Transpiler({ loader, trimUnusedImports: !jsx, macro: false });
    const code = transpiler.transformSync(source);
    return code + (/@jsxImportSource (\S+)/.exec(source)?.[1]?.replace(/.+/, ' from "$&"') ?? "");
  } catch {
    return source;
  }
}
