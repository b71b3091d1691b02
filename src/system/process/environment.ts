import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { asObject } from "../json.ts";
import { orElse } from "../or-else.ts";

export type Environment = Record<string, string>;

/** What a runtime needs in order to be found, and to trust the machine's certificates. None holds a secret. */
const RUNTIME =
  /^(PATH|LANG|LC_\w+|TZ|USER|LOGNAME|JAVA_HOME|GOROOT|GOTOOLCHAIN|GEM_(HOME|PATH)|DEVELOPER_DIR|SDKROOT|(PYENV|RBENV|NODENV|ASDF|MISE|VOLTA|RUSTUP)_(ROOT|HOME|(DATA_)?DIR|VERSION|TOOLCHAIN)|COREPACK_(HOME|ENABLE_\w+)|SSL_CERT_(FILE|DIR)|NODE_EXTRA_CA_CERTS|(REQUESTS|CURL)_CA_BUNDLE|GIT_SSL_CAINFO|PIP_CERT)$/;
/** Where packages come from. A launcher script may install, so an app gets these if they carry no credential. */
const ADDRESSES =
  /^((https?|all|no)_proxy|npm_config_registry|PIP_(INDEX_URL|FIND_LINKS)|GOPROXY|COREPACK_NPM_REGISTRY)$/i;
/** Version managers look under HOME for the runtimes that their shims stand for. */
const RUNTIME_HOMES: Record<string, string> = {
  RUSTUP_HOME: ".rustup",
  PYENV_ROOT: ".pyenv",
  RBENV_ROOT: ".rbenv",
  VOLTA_HOME: ".volta",
  ASDF_DATA_DIR: ".asdf",
  MISE_DATA_DIR: ".local/share/mise",
  COREPACK_HOME: ".cache/node/corepack",
  PYTHONUSERBASE: process.platform === "darwin" ? "" : ".local",
};

export const IMPATIENT: Environment = {
  // Left alone, npm takes over a minute to give up on a registry that is not there.
  npm_config_fetch_retry_mintimeout: "500",
  npm_config_fetch_retry_maxtimeout: "5000",
  GIT_TERMINAL_PROMPT: "0",
};

/** The environment of an app's own code: a new HOME, and nothing of the user's but the way to the runtimes. */
export function appEnvironment(home: string): Environment {
  mkdirSync(join(home, "tmp"), { recursive: true });
  link(join(homedir(), ".tool-versions"), join(home, ".tool-versions"));
  copyMiseVersions(home);
  const homes = Object.entries(RUNTIME_HOMES)
    .filter(([, path]) => path !== "" && existsSync(join(homedir(), path)))
    .map(([name, path]) => [name, process.env[name] ?? join(homedir(), path)]);
  const direct = [process.env.NO_PROXY ?? process.env.no_proxy ?? [], "127.0.0.1,localhost,::1"]
    .flat()
    .join(",");
  return {
    LANG: "C.UTF-8",
    ...Object.fromEntries(homes),
    ...inherited(
      (name, value) => RUNTIME.test(name) || (ADDRESSES.test(name) && !/[@?]|[\w=-]{24}/.test(value)),
    ),
    HOME: home,
    TMPDIR: join(home, "tmp"),
    // Java takes the home from the system's list of users, whatever HOME says.
    MAVEN_OPTS: `-Duser.home=${home}`,
    GRADLE_USER_HOME: join(home, ".gradle"),
    NO_PROXY: direct,
    no_proxy: direct,
    NO_COLOR: "1",
    PYTHONUNBUFFERED: "1",
    // Many an app opens its own page as it starts.
    BROWSER: "true",
    npm_config_update_notifier: "false",
    // A tool that reports home would be taken for an app that needs a host which is closed to it.
    DO_NOT_TRACK: "1",
    NEXT_TELEMETRY_DISABLED: "1",
    // Yarn would otherwise leave the packages in the HOME of the install, which the app does not get.
    YARN_ENABLE_GLOBAL_CACHE: "false",
  };
}

export function inherited(wanted: (name: string, value: string) => boolean): Environment {
  const entries = Object.entries(process.env);
  return Object.fromEntries(
    entries.flatMap(([name, value = ""]) => (wanted(name, value) ? [[name, value]] : [])),
  );
}

/** mise's shims need its settings to choose a version, and would also set the secrets that people keep under `env`. */
function copyMiseVersions(home: string): void {
  const { MISE_CONFIG_DIR, XDG_CONFIG_HOME } = process.env;
  const own = MISE_CONFIG_DIR || join(XDG_CONFIG_HOME || join(homedir(), ".config"), "mise");
  if (!existsSync(own)) return;
  const files = ["*.toml", "conf.d/*.toml"].flatMap((pattern) => [
    ...new Bun.Glob(pattern).scanSync({ cwd: own, followSymlinks: true }),
  ]);
  for (const file of files) {
    const all = asObject(orElse(() => Bun.TOML.parse(readFileSync(join(own, file), "utf8")), {}));
    const kept = Object.entries(all).filter(([key]) => /^(tools|settings|plugins|(tool_)?alias)$/.test(key));
    const copy = join(home, ".config/mise", file);
    mkdirSync(dirname(copy), { recursive: true });
    writeFileSync(copy, Bun.TOML.stringify(Object.fromEntries(kept)));
  }
}

function link(target: string, path: string): void {
  if (!existsSync(target) || existsSync(path)) return;
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}
