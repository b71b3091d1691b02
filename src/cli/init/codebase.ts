import { relative, resolve } from "node:path";
import { codeBlocksOf } from "../../findings/code-blocks.ts";
import { normalName } from "../../findings/sdk/python/packages.ts";
import { planApp } from "../../grade/app/plan/plan.ts";
import type { Starter } from "../../record/starter.ts";
import { textsOfPage } from "../../serve/docs/written-text.ts";
import type { LoadedScenario } from "../../serve/scenario/load.ts";
import { isFolder } from "../../system/disk-paths.ts";
import { asObject, asText, parseJson } from "../../system/json.ts";
import { orElse } from "../../system/or-else.ts";
import { shellWord } from "../../system/shell/word.ts";
import { decodeText } from "../../system/text/decode.ts";
import { bytesAt } from "../../system/workspace-files.ts";
import type { AppShape } from "./draft-outcomes.ts";

const LONGEST_SOURCE = 1 << 20;
const NOT_THE_APP =
  /(^|\/)(\.[^/]+|tests?|__tests__|spec|e2e|docs?|examples?|fixtures|vendor|coverage)\/|[._](test|spec)\.\w+$|(^|\/)test_/i;
const PAGE_FILE = /\.(html?|[jt]sx|vue|svelte|astro|ejs|hbs|pug|njk|erb|jinja2?|twig|tmpl)$/i;
const SOURCE_FILE = /\.([cm]?[jt]s|py|go|rs|rb|php|java|kt)$/i;
const SERVES =
  /\.listen\(|\bcreateServer\(|\b(Bun|Deno)\.serve\b|\bnew Hono\b|\b(Flask|FastAPI|\w{0,20}HTTPServer)\(|\bListenAndServe|\bgin\.(Default|New)\(|\bTcpListener::bind|\bHttpServer(::new|\.create)|@SpringBootApplication|DJANGO_SETTINGS_MODULE|Rails\.application|["']sinatra\b/;
const WRITES_PAGE = /<!doctype html|<(html|body|form)[\s>]/i;
/** These are in the names of many APIs, and of many packages that are the SDK of none. */
const COMMON_WORD =
  /^(apis?|rest|http|json|open|openapi|the|and|for|docs?|documentation|reference|developers?|public|server|client|sdk|web|app|www|com|org|net|dev|test|example|localhost)$/;

/** `kind` is the user's own word for it. A program with no command yet is asked for one that any language can give. */
export function appShapeOf(starter: Starter | undefined, kind = starter ? kindOf(starter) : "web"): AppShape {
  return kind === "program" ? { kind, command: (starter && commandOf(starter)) ?? "sh run.sh" } : { kind };
}

function kindOf(starter: Starter): AppShape["kind"] {
  const paths = starter.kept.flatMap(({ type, path }) =>
    type === "file" && !NOT_THE_APP.test(path) ? path : [],
  );
  const inSource = (sign: RegExp): boolean =>
    paths.some((path) => SOURCE_FILE.test(path) && sign.test(textOf(starter, path)));
  const hasPage = paths.some((path) => PAGE_FILE.test(path));
  if (inSource(SERVES)) return hasPage || inSource(WRITES_PAGE) ? "web" : "backend";
  return hasPage && !binOf(starter) ? "web" : "program";
}

function commandOf(starter: Starter): string | undefined {
  const bin = binOf(starter);
  if (bin) return `node ${shellWord(bin.replace(/^\.\//, ""))}`;
  // A package manager would print a banner of its own, and take the program's flags.
  const script = asText(asObject(manifestOf(starter).scripts).start);
  const { start, top } = planApp(starter.folder, []);
  const line = script ?? (start?.cwd === top ? start.line : undefined);
  if (line) return line;
  const [only, another] = starter.kept.filter(
    ({ path }) => /^[^/]+\.([cm]?js|py)$/.test(path) && !NOT_THE_APP.test(path),
  );
  return only && !another
    ? `${only.path.endsWith(".py") ? "python3" : "node"} ${shellWord(only.path)}`
    : undefined;
}

function binOf(starter: Starter): string | undefined {
  const { bin } = manifestOf(starter);
  return asText(bin) ?? asText(Object.values(asObject(bin))[0]);
}

/** The starter's dependencies that are named after the API and that the docs' code uses, as `docs.sdks` takes them. */
export function sdksOf(starter: Starter, { corpus, source }: LoadedScenario): string[] {
  const { title = "", api } = source.config;
  const hosts = (api?.hosts ?? []).map((url) => URL.parse(url)?.hostname ?? "");
  const apiWords = new Set([title, ...hosts].flatMap(tellingWords));
  const isShown = (name: string): boolean => {
    const spelt = name.split(/[-_]/).map(RegExp.escape).join("[-_]");
    const use = new RegExp(
      String.raw`\b(install|add|i|from|import|require)\b[^\n]{0,80}(?<![\w@/.-])${spelt}(?![\w-])`,
      "i",
    );
    return corpus.pages.some((page) =>
      textsOfPage(page)
        .flatMap(codeBlocksOf)
        .some(({ code }) => use.test(code)),
    );
  };
  const found = [...npmDependencies(starter, source.folder), ...pythonDependencies(starter)]
    .filter(({ name }) => tellingWords(name).some((word) => apiWords.has(word)) && isShown(name))
    .map(({ sdk }) => sdk);
  return [...new Set(found)];
}

function tellingWords(name: string): string[] {
  return (name.toLowerCase().match(/[a-z\d]{3,}/g) ?? []).filter((word) => !COMMON_WORD.test(word));
}

interface Dependency {
  name: string;
  sdk: string;
}

/** One from an archive, from git or under an alias is left out, as the registry's package of that name may be another. */
function npmDependencies(starter: Starter, scenarioFolder: string): Dependency[] {
  return Object.entries(asObject(manifestOf(starter).dependencies)).flatMap(([name, written]) => {
    const range = String(written);
    if (/^[\w^~<>=*][\w.^~<>=*|+ -]*$/.test(range) && !range.endsWith(".tgz"))
      return { name, sdk: `npm:${name}@${range}` };
    const path = /^(?:file:|link:|(?=\.\/))(.+)/.exec(range)?.[1];
    const folder = path && resolve(starter.folder, path);
    return folder && isFolder(folder) ? { name, sdk: relative(scenarioFolder, folder) } : [];
  });
}

function pythonDependencies(starter: Starter): Dependency[] {
  const { project } = asObject(orElse(() => Bun.TOML.parse(textOf(starter, "pyproject.toml")), {}));
  const lines = [asObject(project).dependencies, textOf(starter, "requirements.txt").split("\n")].flat();
  return lines.flatMap((written) => {
    const line = asText(written)?.split(/[#;]/)[0]?.trim() ?? "";
    if (!/^\w/.test(line) || /[@/]/.test(line)) return [];
    const [name, version] = [normalName(line), /== ?(\d[\w.!+*]*)$/.exec(line)?.[1]];
    return { name, sdk: `pypi:${name}${version ? `==${version}` : ""}` };
  });
}

function manifestOf(starter: Starter): Record<string, unknown> {
  return asObject(parseJson(textOf(starter, "package.json")));
}

function textOf({ folder }: Starter, path: string): string {
  return decodeText(bytesAt(folder, path, LONGEST_SOURCE) ?? Buffer.of());
}
