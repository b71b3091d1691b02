import { isBuiltin } from "node:module";
import { environmentError, type PdeskError } from "../../system/error.ts";
import { maskKeys } from "../../system/secrets/mask.ts";

const RUNTIMES =
  "node|npm|npx|pnpm|yarn|bun|deno|python[\\d.]*|pip3?|uv|poetry|go|cargo|rustc|java|javac|mvn|gradle|ruby|bundle|php|composer|dotnet|perl|make|gcc|g\\+\\+|cc|bash|zsh|git|docker";

/** A line of output which suggests that the machine, and not the app, is at fault. */
interface Sign {
  code: keyof typeof FAULTS;
  pattern: RegExp;
  /** Where it counts only in a step that downloads: elsewhere the app may say it of its own connections. */
  whileFetching?: boolean;
  /** Given what the pattern's first group took. */
  holds?(name: string): boolean;
}

/**
 * An app can print any of these, and can bring most of them on, so they prove nothing and void nothing. They only
 * keep a command that failed from counting against the app.
 */
const SIGNS: Sign[] = [
  {
    code: "no_runtime",
    pattern: new RegExp(
      `(?:^|[ /'‘])(?:${RUNTIMES})['’]?: (?:(?:command )?not found|No such file or directory)$|command not found: (?:${RUNTIMES})$`,
    ),
  },
  {
    code: "no_runtime",
    pattern:
      /ensurepip is not available|^(pyenv|rbenv|nodenv): version .* not installed|rustup could not choose|toolchain .* is not installed|Unable to locate a Java Runtime|linker `cc` not found|Exec format error|cannot execute binary file|version `GLIBC/,
  },
  {
    code: "old_runtime",
    pattern:
      /node: bad option: --(experimental-(strip-types|transform-types|sqlite|require-module)|env-file|watch|run\b)|Unknown file extension "\.m?ts"|npm (error|ERR!) code EBADENGINE|requires Node\.js version|requires a different Python|requires go >=|requires rustc \d|release version \d+ not supported|invalid (target|source) release|UnsupportedClassVersionError/,
  },
  // A module that pdesk's own runtime does not know either is made up.
  { code: "old_runtime", pattern: /No such built-in module: (\S+)/, holds: isBuiltin },
  {
    code: "no_registry",
    pattern:
      /npm (error|ERR!) code (ECONN\w+|ENOTFOUND|ETIMEDOUT|EAI_AGAIN|E\w+UNREACH|ERR_SOCKET_TIMEOUT|ENOTCACHED|E(40[137]|429|5\d\d)|\w*CERT\w*|UNABLE_TO_\w+)|WARNING: Retrying \(Retry\(total=0|Could not fetch URL|ERR_PNPM_(META_FETCH_FAIL|FETCH_(40[13]|429|5\d\d))|spurious network error|Could not transfer (artifact|metadata)|Could not (fetch specs|reach host)/,
  },
  {
    code: "no_registry",
    whileFetching: true,
    pattern:
      /\b(ECONNREFUSED|ECONNRESET|ENOTFOUND|ETIMEDOUT|EAI_AGAIN|ConnectionRefused|FailedToOpenSocket|UnknownHostException|ProxyError)\b|dial tcp|proxyconnect|failed to download from|Could(n't| not) connect to server|x509: |Could not (resolve (host|proxy)|GET )|curl error \d|trouble with your network|too many 5\d\d error|\b(401 Unauthorized|403 Forbidden|429 Too Many|50[234] (Bad|Service|Gateway))|GET \S+ - (40[13]|429|5\d\d)|401 Error, Credentials/,
  },
  { code: "disk_full", pattern: /no space left on device/i },
];

const FAULTS = {
  no_runtime: ["may need a program that this machine lacks or cannot run", "Install it and check again."],
  old_runtime: ["may need a newer runtime than this machine's", "Put a newer one first on the PATH."],
  no_registry: ["could not get its packages", "Check the network, and the registry and proxy settings."],
  disk_full: ["ran out of disk space", "Free some and check again."],
} satisfies Record<string, [problem: string, remedy: string]>;

/** The fault of the machine or the network that a line of output suggests, should its command go on to fail. */
export function faultIn(line: string, fetching: boolean): PdeskError | undefined {
  const sign = SIGNS.find(({ pattern, whileFetching, holds }) => {
    const match = (fetching || !whileFetching) && pattern.exec(line);
    return match && (holds?.(match[1] ?? "") ?? true);
  });
  if (!sign) return undefined;
  const [trouble, remedy] = FAULTS[sign.code];
  const problem = `The app ${trouble}, so it was not judged: "${maskKeys(line).trim().slice(0, 240)}".`;
  return environmentError(sign.code, problem, remedy);
}

export function requireRuntimes(programs: readonly string[]): void {
  const missing = programs.filter((program) => !Bun.which(program));
  if (missing.length === 0) return;
  const problem = `The app needs ${missing.join(" and ")}, which this machine does not have on its PATH.`;
  throw environmentError("no_runtime", problem, "Install what is missing and check again.");
}
