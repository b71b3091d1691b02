import type { Activity } from "../../record/formats/iteration.ts";
import type { Invocation } from "../../system/shell/invocations.ts";

const set = (words: string): ReadonlySet<string> => new Set(words.split(/\s+/));

/** They exit non-zero without a word to say "no such thing", which is an answer and not a failure of the app. */
const SAYS_NO =
  set(`grep egrep fgrep rg ag ack fd which type command whereis hash test [ diff cmp ps pgrep pidof lsof
  ss netstat nc wait kill pkill killall fuser read`);
/** When one of these is what failed, it says so. */
const COMPLAINS = set("find ls tree cat stat file git gh rm rmdir");
const COMPLAINT = /^(\w{2,5}: .*(No such|cannot|denied)|fatal: |nothing to commit)/m;
const ONLY_LOOKS =
  set(`head tail less more wc du df pwd echo printf jq yq sed awk sort uniq cut tr nl fold fmt column
  paste tac rev xxd od hexdump strings base64 openssl md5sum sha256sum shasum true false : sleep date printenv
  uname whoami id hostname basename dirname realpath readlink seq yes man export set unset local shift trap exit
  return break continue jobs disown pushd popd source . uuidgen mktemp html2text lynx w3m pandoc xmllint json.tool
  Get-Content Get-ChildItem Select-String Select-Object Write-Output dir`);
const ADJUSTS = set(
  "rm rmdir mkdir touch chmod chown ln cp mv kill pkill killall fuser export unset source . tar unzip",
);
const HTTP_CLIENTS = set("curl wget http https xh Invoke-WebRequest Invoke-RestMethod iwr irm");
const PACKAGE_MANAGERS =
  /^(npm|pnpm|yarn|bun|deno|pip|uv|poetry|go|cargo|mvn|gradlew?|make|dotnet|bundle|composer)$/;
const INTERPRETERS = /^(node|python|ruby|perl|php|bun|deno)$/;
const WRITES_A_FILE = /\bopen\([^\n]{0,200}?,\s*["'][wa]|\.write_text\(|\bwriteFile(Sync)?\(|Bun\.write\(/;
const INSTALLS =
  /^(npm|pnpm|yarn|bun|deno|pip|uv|poetry|go|cargo|bundle|composer|gem|apt|apt-get|apk|dnf|brew|conda) (install|add|ci|i|sync|mod|get|init|pip)$|^venv\b/;
const ADDRESS = /^(?:https?:\/\/[^/]+|localhost[^/]*|127\.0\.0\.1[^/]*|\$\{?\w+\}?(?=\/))(\/[^?#\s]*)?/;

/** What one program is to a build: an `attempt` can fail in a way that counts. */
export type Role = "attempt" | "edit" | "adjust" | "look";

export function roleOf(invocation: Invocation): Role {
  const { program, args, writes, piped, text } = invocation;
  const editor = program === "find" ? args[args.indexOf("-exec") + 1] : program;
  const inPlace = /^(sed|perl)$/.test(editor ?? "") && args.some((arg) => /^-\w*i|^--in-place/.test(arg));
  const written = program === "tee" ? args : /^(cat|echo|printf)$/.test(program) ? writes : [];
  if (inPlace || /^(apply_?patch|patch)$/.test(program) || written.some(isSource)) return "edit";
  if (isInline(invocation) && WRITES_A_FILE.test(text)) return "edit";
  if (
    ADJUSTS.has(program) ||
    (program === "git" && /^(checkout|restore|reset|apply|stash|revert)$/.test(args[0] ?? ""))
  )
    return "adjust";
  const asksAbout =
    args.some((arg) => /^(--version|--help|-version)$/.test(arg)) || /^(-[vVh]|version)$/.test(args.join());
  const queries =
    PACKAGE_MANAGERS.test(familyOf(program)) &&
    /^(ls|list|view|info|show|outdated|audit|env)$/.test(args[0] ?? "");
  // A script at the end of a pipe only formats what came before it.
  const formats = piped && isInline(invocation);
  const looks =
    SAYS_NO.has(program) ||
    COMPLAINS.has(program) ||
    program === "cd" ||
    ONLY_LOOKS.has(program) ||
    program === "tee" ||
    program === "";
  const probes =
    isInline(invocation) && /^(import [\w., ]+|require\([^)]+\))(; ?print\(.*\))?;?$/.test(args.at(-1) ?? "");
  return looks || probes || asksAbout || queries || formats ? "look" : "attempt";
}

/** Notes and logs are no fix. */
export function isSource(path: string): boolean {
  return !/^-|\.(md|log|out|pid)$/i.test(path);
}

/** Whether a line's failing exit code may be this program's and not that of the attempt before it. */
export function mayHaveSaidNo({ program }: Invocation, output: string): boolean {
  return SAYS_NO.has(program) || (COMPLAINS.has(program) && COMPLAINT.test(output));
}

export function isHttpClient({ program }: Invocation): boolean {
  return HTTP_CLIENTS.has(program);
}

/** A script that is written in the command itself. */
export function isInline({ program, args }: Invocation): boolean {
  const script = args.find((arg) => !arg.startsWith("--"));
  return INTERPRETERS.test(familyOf(program)) && (script === undefined || /^-[cep]?$/.test(script));
}

export function installs(invocation: Invocation): boolean {
  return INSTALLS.test(targetOf(invocation));
}

/** What is being tried, so that a second try is known for one: `npm run test` and `npm test -- -t x` are the same. */
export function targetOf(invocation: Invocation): string {
  const { program, args } = invocation;
  if (isHttpClient(invocation)) {
    const path = args.map((arg) => ADDRESS.exec(arg)).find(Boolean)?.[1] ?? "/";
    return `request ${path.replace(/\/(\d+|[\da-f-]{20,}|\$[^/]+)(?=\/|$)/g, "/{id}")}`;
  }
  const family = familyOf(program);
  if (isInline(invocation)) return `${family} script`;
  const words = args.filter((arg) => !arg.startsWith("-") && arg !== "run");
  const first = (args.includes("--test") ? "test" : (words[0] ?? "")).replace(/^.*\//, "");
  if (/^(ba|z)?sh$/.test(family)) return first;
  const isSubcommand = /^[a-z][a-z:-]*$/.test(words[0] ?? "");
  const takesFile =
    PACKAGE_MANAGERS.test(family) || INTERPRETERS.test(family) || /^(tsx|ts-node)$/.test(family);
  return takesFile || isSubcommand ? `${family} ${first}` : family;
}

export function activityOf(invocation: Invocation): Activity {
  if (isHttpClient(invocation)) return "api";
  const target = targetOf(invocation);
  if (/test|spec|jest|mocha|smoke|e2e/.test(target)) return "test";
  const builds =
    /\b(build|tsc|typecheck|lint|eslint|ruff|mypy|vet|check|compile|py_compile|javac|gcc|make)\b/;
  return builds.test(target) || installs(invocation) || invocation.args.includes("--check") ? "build" : "run";
}

function familyOf(program: string): string {
  if (!/^(py|pip|node)/.test(program)) return program;
  return program.replace(/^(python|pip|node)(js|[\d.]*)(\.exe)?$/, "$1").replace(/^py$/, "python");
}
