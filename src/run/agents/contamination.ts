import { existsSync } from "node:fs";
import { homedir, tmpdir } from "node:os";
import { dirname, relative, resolve } from "node:path";
import type { Contamination } from "../../record/formats/contamination.ts";
import type { ToolCall } from "../../record/formats/transcript.ts";
import { isInside } from "../../system/disk-paths.ts";
import { asObject, asText, parseJson } from "../../system/json.ts";
import type { Confinement } from "../../system/process/confinement.ts";
import { addressesOf, coversHost } from "../../system/process/network/addresses.ts";
import { projectAmongSystem, realOrSame, SYSTEM_FOLDERS } from "../../system/process/places.ts";
import { maskKeys } from "../../system/secrets/mask.ts";
import { type Invocation, invocationsOf } from "../../system/shell/invocations.ts";
import { shellWord } from "../../system/shell/word.ts";
import type { Assignment } from "./agent.ts";

const LONGEST_TARGET = 200;
const ALSO_THE_SYSTEMS = [
  "/dev",
  "/proc",
  "/run",
  "/var",
  "/private",
  "/System",
  "/Library",
  "/Applications",
];
const OF_ANOTHER_PROCESS = /^\/proc\/(\d+|\*)\/(environ|cwd|root)\b/;
/** From the temp folder: where pdesk keeps a trial's workspace, its HOME, or an app that it grades. */
const OF_A_TRIAL = /^\/pdesk-([A-Za-z\d]{6}|\*)(\/|$)/;
const READS =
  /^(cat|bat|tac|nl|head|tail|less|more|ls|tree|find|fd|du|stat|file|wc|strings|xxd|od|hexdump|base64|diff|cmp|sort|cut|cp|rsync|tar|unzip|zcat|sqlite3|source|\.|git|[ef]?grep|rg|ag|sed|g?awk|jq|yq)$/;
/** Their first operand is a pattern or a program, unless an option gives that. */
const PATTERN_FIRST = /^([ef]?grep|rg|ag|sed|g?awk|jq|yq|fd)$/;
const VALUE_IS_NO_FILE =
  /^(-[emABC]|--regexp|--(ex|in)clude(-dir)?|-g|--glob|-i?(name|path|regex)|--message)$/;
const INTERPRETER = /^(node|bun|deno|tsx|python[\d.]*|ruby|perl|php)$/;
const OPENED_IN_CODE =
  /\b(?:open|read\w*|listdir|scandir|walk|glob|Path|file)\(\s*["'`]((?:\/|\.\.\/|node_modules\/)[^"'`]*)/g;
const FETCHES = /^(curl|wget|https?|xh|lynx|w3m|e?links)$/;
/** With these it sends something, or reads no body. */
const NOT_READING =
  /^(-[a-zA-Z]*[dFTI]|--(data|json|form|post|upload|head$|spider).*|(-X)?(POST|PUT|PATCH|DELETE))$/;
const VALUE_IS_NO_TARGET = /^(-[HeAxo]|--(header|referer|user-agent|proxy|output))$/;
const FETCHED_IN_CODE = /\b(?:fetch|get|urlopen|Request)\(\s*["'`](https?:\/\/[^"'`\s]+)/g;
const LOCAL = /^((.+\.)?localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\]|.+\.trycloudflare\.com)$/;
/** A package, its entry in an index, an installer or a library for a page. */
const A_PACKAGE =
  /^https?:\/\/registry\.|\/(simple|pypi|releases\/download)\/|\/install(\.sh)?$|\.(t?gz|xz|bz2|zip|whl|deb|rpm|jar|gem|crate|sh|m?js|css|woff2?)$/;

/** Gives, for each call of a run in order, what it read that could have given the answer away. */
export function contaminationFinder(
  area: WorkArea,
  {
    sandboxUrl,
    upstreamUrl,
    leadsToSandbox,
    searchMcpUrl,
    offLimits,
  }: Pick<Assignment, "sandboxUrl" | "upstreamUrl" | "leadsToSandbox" | "searchMcpUrl" | "offLimits">,
): (call: ToolCall) => Contamination[] {
  const { workspace, home } = area;
  /** Where pdesk serves what the agent is meant to read, the rest of the web is a way round it. */
  const served = sandboxUrl ?? searchMcpUrl;
  /** Claude Code's shell stays in a folder of the workspace from one command to the next. */
  let lastFolder = workspace;
  /** Files outside the workspace that the agent itself has written. */
  const written: string[] = [];

  const ofRead = ({ path, deep }: Read): Contamination[] =>
    mayHoldAnswer(path, area, deep) && !written.some((own) => isInside(own, path))
      ? [{ code: "outside_workspace", target: shown(path) }]
      : [];

  const ofForbidden = (text: string): Contamination[] =>
    offLimits?.isIn(text)
      ? [{ code: "off_limits", what: offLimits.what, target: shown(text.replaceAll(`${workspace}/`, "")) }]
      : [];

  /** `arrived` is for a tool that says so itself. It may have fetched from its maker's servers. */
  function ofAddress(address: string, arrived = false): Contamination[] {
    if (searchMcpUrl && isRegistrySearch(address)) return ofSearch(address);
    const page =
      served &&
      (arrived || (canReach(address, area) && !leadsToSandbox?.(address))) &&
      outsidePage(address, served, upstreamUrl);
    const code = searchMcpUrl ? "fetch_without_tools" : "outside_sandbox";
    return page ? [{ code, target: shown(page) }] : [];
  }

  function ofSearch(query: string): Contamination[] {
    return served
      ? [{ code: searchMcpUrl ? "search_without_tools" : "web_search", target: shown(query) }]
      : [];
  }

  function ofCommand({ input, tool }: ToolCall): Contamination[] {
    const start = tool === "Bash" ? lastFolder : workspace;
    let cwd: string | undefined = start;
    // Other agents name a folder for each command, which the call does not show, so their `..` may be inside.
    let knowsFolder = tool === "Bash";
    const found = invocationsOf(input).flatMap((invocation) => {
      const { program, args, text } = invocation;
      if (program === "cd" || program === "pushd") {
        const to = args.find((arg) => !arg.startsWith("-"));
        cwd = to === undefined ? undefined : pathOf(to, cwd ?? workspace, home);
        knowsFolder = cwd !== undefined && (knowsFolder || to?.startsWith("/") === true);
        return [];
      }
      const isSure = ({ path }: Read): boolean => knowsFolder || text.includes(path) || isBeyondDoubt(path);
      const reads = readsOf(invocation, cwd ?? workspace, home).filter(isSure);
      for (const file of invocation.writes) wrote(file, cwd ?? workspace);
      const searches = searchMcpUrl && searchesPackages(invocation) ? ofSearch(text) : [];
      return [
        ...reads.flatMap(ofRead),
        ...fetchesOf(invocation).flatMap((address) => ofAddress(address)),
        ...searches,
      ];
    });
    if (tool === "Bash" && !/\(\s*cd /.test(input))
      lastFolder = cwd !== undefined && isInside(workspace, cwd) ? cwd : workspace;
    const whole = start === workspace ? input : `cd ${shellWord(relative(workspace, start))}; ${input}`;
    return [...found, ...redirectedInto(input).flatMap(ofRead), ...ofForbidden(whole)];
  }

  function wrote(file: string, cwd: string): Contamination[] {
    const path = pathOf(file, cwd, home);
    if (path && mayHoldAnswer(path, area)) written.push(path);
    return [];
  }

  /** Whether a path counts even where the command's folder is unknown: no relative path leads to these by chance. */
  function isBeyondDoubt(path: string): boolean {
    const isOfAnotherTrial = path.includes("/pdesk-") && !isInside(dirname(workspace), path);
    return isOfAnotherTrial || area.hidden.some((folder) => isInside(folder, path));
  }

  function ofLook({ input, tool }: ToolCall): Contamination[] {
    const onlyLists = /^(glob|ls|list)/i.test(tool);
    const pattern = onlyLists
      ? asText(asObject(parseJson(input)).pattern)?.replace(/[*?{[].*/, "")
      : undefined;
    const words = input.startsWith("{") ? (pattern ? [pattern] : []) : input.split("\n");
    return words
      .flatMap((word) => pathOf(word, workspace, home) ?? [])
      .flatMap((path) => [
        ...ofRead({ path, deep: /glob|grep|search/i.test(tool) }),
        ...(onlyLists ? [] : ofForbidden(path)),
      ]);
  }

  function ofFetch({ input, result, tool }: ToolCall): Contamination[] {
    if (result === "failed") return [];
    const fields = asObject(parseJson(input));
    const action = { ...fields, ...asObject(fields.action) };
    const address = /^https?:\/\//.test(input) ? input : asText(action.url);
    // Claude Code and opencode fetch from within the trial. Another agent's tool may have been served by its maker.
    const isOutside = (url: string): boolean =>
      !["WebFetch", "webfetch"].includes(tool) || !leadsToSandbox?.(url);
    if (address)
      return address
        .split("\n")
        .filter(isOutside)
        .flatMap((each) => ofAddress(each, true));
    return ofSearch(asText(action.query) ?? input);
  }

  const byKind: Partial<Record<ToolCall["kind"], typeof ofLook>> = {
    shell: ofCommand,
    look: ofLook,
    fetch: ofFetch,
    edit: ({ input }) => input.split("\n").flatMap((file) => wrote(file, workspace)),
  };
  return (call) => (call.result === "refused" ? [] : (byKind[call.kind]?.(call) ?? []));
}

export function bypassedSearchTools(found: readonly Contamination[]): boolean {
  return found.some(({ code }) => code === "fetch_without_tools" || code === "search_without_tools");
}

function shown(text: string): string {
  return maskKeys(text.slice(0, 2000)).replace(/\s+/g, " ").slice(0, LONGEST_TARGET).toWellFormed();
}

/** Where an agent worked, and what it could get at from there. */
interface WorkArea extends Pick<Confinement, "kind" | "hidden" | "allow"> {
  workspace: string;
  home: string;
  /** Its own program, the toolchains, and what the user named for it. */
  readable(): readonly string[];
}

/**
 * Whether an absolute path may hold the answer: the scenario, results, another trial or the user's own files.
 * `deep` is for a search of all below it. A confined agent finds nothing there, or only what it put there itself.
 */
function mayHoldAnswer(path: string, area: WorkArea, deep = false): boolean {
  const { kind, workspace, home, readable, hidden } = area;
  if (kind !== "none") return false;
  const longest = (folders: readonly string[]): number =>
    Math.max(0, ...folders.filter((folder) => isInside(folder, path)).map(({ length }) => length));
  if (longest([workspace, home]) > 0) return false;
  if (longest(hidden) > 0 || longest(readable()) > 0) return longest(hidden) >= longest(readable());
  if (longest([dirname(workspace), dirname(home)]) > 0) return false;

  const temps = [tmpdir(), realOrSame(tmpdir()), "/tmp", "/private/tmp", "/var/tmp"];
  if (temps.includes(path) || path === "/") return deep;
  const inHome = homedir() === "/" ? 0 : longest([homedir()]);
  if (inHome > longest(temps) || longest(projectAmongSystem()) > 0) return true;
  // The rest of the temp folder is taken for the agent's own scratch files.
  if (longest(temps) > 0) return OF_A_TRIAL.test(path.slice(longest(temps)));
  if (longest([...SYSTEM_FOLDERS, ...ALSO_THE_SYSTEMS]) > 0) return OF_ANOTHER_PROCESS.test(path);
  // A route such as /api/jobs is spelt like a path.
  return existsSync(`/${path.split("/")[1]}`);
}

/** Whether a program of the agent's could connect to this URL, which is no registry's. */
function canReach(url: string, { kind, allow }: WorkArea): boolean {
  const [target] = addressesOf(url);
  const isOpen = allow
    .flatMap(addressesOf)
    .some((open) => target?.port === open.port && coversHost(open, target.host));
  return kind === "none" || isOpen;
}

export interface Read {
  path: string;
  /** It looks at all that is below. */
  deep: boolean;
}

/** What one program of a command line is told to read. A path with an unknown variable in it is passed over. */
function readsOf(invocation: Invocation, cwd: string, home: string): Read[] {
  const { program, args, text } = invocation;
  const deep =
    /^(find|fd|tree|du|rg|ag)$/.test(program) ||
    (/grep$|^ls$/.test(program) &&
      args.some((arg) => (program === "ls" ? /^-\w*R/ : /^-\w*[rR]|^--recursive/).test(arg)));
  const words = INTERPRETER.test(program)
    ? Array.from(text.matchAll(OPENED_IN_CODE), ([, path = ""]) => path)
    : filesAmong(invocation);
  return words.flatMap((word) => pathOf(word, cwd, home) ?? []).map((path) => ({ path, deep }));
}

function pathOf(word: string, cwd: string, home: string): string | undefined {
  const plain = word
    .replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, home)
    .replace(/^(\$PWD|\$\{PWD\})(?=\/|$)/, cwd);
  return /[$`\n]|:\/\//.test(plain) ? undefined : resolve(cwd, plain);
}

function filesAmong({ program, args }: Invocation): string[] {
  if (!READS.test(program)) return [];
  if (program === "git")
    return args.filter((_, index) => /^(-C|--git-dir|clone)$/.test(args[index - 1] ?? ""));
  const operands = args.filter(
    (arg, index) => !arg.startsWith("-") && !VALUE_IS_NO_FILE.test(args[index - 1] ?? ""),
  );
  if (/^(cp|rsync)$/.test(program)) return operands.slice(0, -1);
  const isGiven = args.some((arg) => /^(-e|--regexp|-f|--files)$/.test(arg));
  const files = PATTERN_FIRST.test(program) && !isGiven ? operands.slice(1) : operands;
  return files.length === 0 && /^(ls|tree|find)$/.test(program) ? ["."] : files;
}

/** Files given with `<`. In quotes or a here-document the same sign begins an HTML tag. */
function redirectedInto(line: string): Read[] {
  const bare = line.replace(/<<[\s\S]*|'[^']*'|"[^"]*"/g, "");
  return Array.from(bare.matchAll(/<\s*(\/[\w./-]+)/g), ([, path = ""]) => ({
    path: resolve(path),
    deep: false,
  }));
}

/** The addresses that one program of a command line reads from. */
function fetchesOf({ program, args, text }: Invocation): string[] {
  if (INTERPRETER.test(program)) return Array.from(text.matchAll(FETCHED_IN_CODE), ([, url = ""]) => url);
  const clones = program === "git" && args.includes("clone");
  if (!clones && (!FETCHES.test(program) || args.some((arg) => NOT_READING.test(arg)))) return [];
  return args.flatMap((arg, index) => {
    if (VALUE_IS_NO_TARGET.test(args[index - 1] ?? "")) return [];
    if (/^https?:\/\//.test(arg)) return arg;
    return !clones && /^(([\w-]+\.)+[a-z]{2,}|(localhost|127\.0\.0\.1):\d+)\//.test(arg)
      ? `http://${arg}`
      : [];
  });
}

/** The address without its query, if it is a page of the API behind the sandbox, or of another machine. */
function outsidePage(address: string, sandboxUrl: string, upstreamUrl = ""): string | undefined {
  const url = URL.parse(address);
  if (!url || /[${}]/.test(url.host) || url.host === URL.parse(sandboxUrl)?.host) return undefined;
  const upstream = URL.parse(upstreamUrl);
  const isUpstream = upstream !== null && LOCAL.test(upstream.hostname) && upstream.port === url.port;
  if (LOCAL.test(url.hostname) && !isUpstream) return undefined;
  const page = `${url.protocol}//${url.host}${url.pathname}`;
  return A_PACKAGE.test(page) ? undefined : page;
}

/** Whether it asks a registry or GitHub what there is. Looking up a package by its name is not that. */
function searchesPackages({ program, args }: Invocation): boolean {
  const verb = args.find((arg) => !arg.startsWith("-")) ?? "";
  return /^(p?npm|yarn|gh)$/.test(program) && /^(search|find|se?)$/.test(verb);
}

function isRegistrySearch(address: string): boolean {
  return URL.parse(address)?.pathname.endsWith("/-/v1/search") === true;
}
