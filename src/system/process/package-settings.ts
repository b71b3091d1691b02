import { mkdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import { secretsInSettings } from "../secrets/find.ts";
import { remember } from "../secrets/known.ts";
import { type Environment, IMPATIENT, inherited } from "./environment.ts";
import { FILTERS, type Filter, type InUse } from "./package-logins.ts";
import { isTooWide, realOrSame } from "./places.ts";
import { holdsNpmLogin } from "./toolchains.ts";

/** The public registries, and the hosts from which they serve files. GitHub is not among them: docs are kept there. */
export const PUBLIC_REGISTRIES = [
  ...["registry.npmjs.org", "registry.yarnpkg.com", "repo.yarnpkg.com", "jsr.io", "npm.jsr.io", "nodejs.org"],
  ...["pypi.org", "files.pythonhosted.org", "crates.io", "index.crates.io", "static.crates.io"],
  ...["proxy.golang.org", "sum.golang.org", "storage.googleapis.com", "rubygems.org", "index.rubygems.org"],
  ...["repo.maven.apache.org", "repo1.maven.org", "plugins.gradle.org", "plugins-artifacts.gradle.org"],
  ...["packagist.org", "repo.packagist.org", "api.nuget.org"],
];

/** By their paths from a HOME. */
const FILES: Record<string, Filter> = {
  ...{ ".npmrc": FILTERS.lines, ".yarnrc": FILTERS.lines, ".pip/pip.conf": FILTERS.lines },
  ...{ ".yarnrc.yml": FILTERS.yaml, ".gemrc": FILTERS.yaml, ".bundle/config": FILTERS.yaml },
  ...{ ".bunfig.toml": FILTERS.toml, ".cargo/config.toml": FILTERS.toml, ".cargo/config": FILTERS.toml },
  ...{ ".cargo/credentials.toml": FILTERS.cargoLogins, ".netrc": FILTERS.netrc },
  ...{ ".m2/settings.xml": FILTERS.maven, ".gradle/init.gradle": FILTERS.script },
  ...Object.fromEntries(
    Object.entries({
      ...{ "pip/pip.conf": FILTERS.lines, "go/env": FILTERS.lines, "pnpm/rc": FILTERS.lines },
      ...{
        "uv/uv.toml": FILTERS.toml,
        "composer/config.json": FILTERS.json,
        "composer/auth.json": FILTERS.json,
      },
    }).flatMap(([file, filter]) =>
      [".config", "Library/Application Support"].map((top) => [`${top}/${file}`, filter]),
    ),
  ),
};
/** Package tools read these for themselves, wherever HOME is. */
const SYSTEM_FILES = ["/etc/pip.conf", "/etc/xdg/pip/pip.conf", "/etc/uv/uv.toml"];
/** Variables that say where packages come from. */
const SOURCES =
  /^((npm|bun)_config_(@.+:)?registry|YARN_(NPM_)?REGISTRY(_SERVER)?|COREPACK_NPM_REGISTRY|(PIP|UV)_((EXTRA_|DEFAULT_)?INDEX(_URL)?|FIND_LINKS)|GOPROXY|CARGO_REGISTRIES_\w+_INDEX|BUNDLE_MIRROR_\w+)$/i;
/** And those that say how to get there. */
const WAYS =
  /^((https?|all)_proxy|(npm|bun)_config_(strict_ssl|cafile|(https_)?proxy)|(PIP|UV)_((TRUSTED|INSECURE)_HOST|INDEX_STRATEGY|NATIVE_TLS|BREAK_SYSTEM_PACKAGES)|GO(FLAGS|PRIVATE|NO\w+|SUMDB|INSECURE)|CARGO_HTTP_\w+)$/i;
const LOGIN_BY_NAME = /^(?:(UV)_INDEX|CARGO_REGISTRIES)_(\w+)_(?:USERNAME|PASSWORD|TOKEN)$/;
/** What stands before a registry's name where a tool's settings or variables define it. */
const NAMED_AFTER = { CARGO: "(\\[registries\\.|CARGO_REGISTRIES_)", UV: '(name = "|UV_\\w*INDEX=)' };
const A_NAMED_FILE =
  /(?:ca_?(?:file(?:path)?|info)|cert(?:file)?|keyfile|find-links|local-registry)"?\s*[=: ][\s["]*(\/[^"\r\n]+)|file:\/\/(\/[^\s"',|<]+)/gi;
const A_VARIABLE = /(?<=\$\{?(?:env\.)?)\w+/g;

/** The URLs of the public registries, and of those to which the user's settings or `given` send installs. */
export function registryUrls(given: Record<string, string | undefined> = {}): string[] {
  return [...PUBLIC_REGISTRIES.map((host) => `https://${host}`), ...urlsIn(sourcesText(given))];
}

/** The certificates and the folders of packages that the user's settings name. A confined install must see them. */
export function packageFiles(): string[] {
  const text = [...keptSettings(registriesInUse()).values(), sourcesText({})].join("\n");
  const paths = [...text.matchAll(A_NAMED_FILE)].map(([, afterKey, inUrl]) =>
    (afterKey ?? inUrl ?? "").trim(),
  );
  return [...new Set(paths)].filter((path) => !isTooWide(path));
}

/** Lets package tools under a new HOME reach the user's registries, with caches of their own. */
export function copyPackageSettings(home: string): Environment {
  const inUse = registriesInUse();
  const texts = [...keptSettings(inUse)].map(([file, text]) => {
    mkdirSync(dirname(join(home, file)), { recursive: true });
    writeFileSync(join(home, file), text, { mode: 0o600 });
    return text;
  });
  const named = texts.flatMap((text) => text.match(A_VARIABLE) ?? []).filter((name) => name !== "HOME");
  const isWanted = (name: string): boolean => {
    const [, uv, registry] = LOGIN_BY_NAME.exec(name) ?? [];
    if (registry) return inUse.name(uv ? "UV" : "CARGO", registry);
    return SOURCES.test(name) || WAYS.test(name) || named.includes(name);
  };
  const env: Environment = { ...IMPATIENT, ...inherited(isWanted) };
  // A setting may take its login from a variable of any name.
  const filled = texts.map((text) =>
    text.replace(/\$\{(?:env\.)?(\w+)\}/g, (whole, name: string) => env[name] ?? whole),
  );
  remember(filled.flatMap(secretsInSettings));
  return env;
}

/**
 * A login comes along only if its registry is in use: a setting sends installs there. A public registry needs none, so
 * the login for it, which may publish, stays behind, unless a setting sends a scope of private packages there.
 */
function registriesInUse(): InUse {
  const sources = sourcesText({});
  const scoped = urlsIn(sources.match(/@[\w.-]+:registry.*/gi)?.join("\n") ?? "").map(hostOf);
  const hosts = urlsIn(sources)
    .map(hostOf)
    .filter((host) => !PUBLIC_REGISTRIES.includes(host));
  return {
    host: (host) => [...scoped, ...hosts].includes(host.toLowerCase()),
    name(tool, name) {
      const spellings = RegExp.escape(name).replace(/_|\\x2d/g, "[_-]");
      return new RegExp(`${NAMED_AFTER[tool]}${spellings}(?![a-z\\d-])`, "i").test(sources);
    },
  };
}

/** The text of each file that has any left, by its path from a HOME. In the copy, `~` would mean the new HOME. */
function keptSettings(inUse: InUse): Map<string, string> {
  const kept = Object.entries(FILES).map(([file, filter]): [string, string] => [
    file,
    filter(settingsIn(file), inUse).replace(/(?<=[=\s"])(~|\$\{HOME\})(?=\/)/g, () => homedir()),
  ]);
  return new Map(kept.filter(([, text]) => text.trim() !== ""));
}

/** Every setting and variable that may name a registry. A host that only a login names is not in it. */
function sourcesText(given: Record<string, string | undefined>): string {
  const none: InUse = { host: () => false, name: () => false };
  const settings = [
    ...Object.entries(FILES).map(([file, filter]) => filter(settingsIn(file), none)),
    ...[...SYSTEM_FILES, ...globalNpmrcs()].map((path) => FILTERS.lines(textOf(path), none)),
  ];
  const variables = Object.entries({ ...process.env, ...given }).filter(([name]) => SOURCES.test(name));
  return [...settings, ...variables.map(([name, value]) => `${name}=${value}`)]
    .join("\n")
    .replace(/\$\{(?:env\.)?(\w+)\}/g, (_, name: string) => encodeURI(process.env[name] ?? ""));
}

function urlsIn(text: string): string[] {
  const urls = text.matchAll(/(https?:\/\/)(?:[^\s"'<>]*@(?=[\w.-]+(?::\d+)?\/))?([^\s/"'<>,|]+)/g);
  return [
    ...new Set(
      Array.from(urls, ([, scheme = "", host = ""]) => URL.parse(scheme + host)?.origin ?? []).flat(),
    ),
  ];
}

function hostOf(url: string): string {
  return new URL(url).host;
}

/** A global npmrc that holds a login is hidden, so its lines go into the copy, where the later of two wins. */
function settingsIn(file: string): string {
  const hidden = file === ".npmrc" ? globalNpmrcs().filter(holdsNpmLogin) : [];
  return [...hidden, sourceOf(file)].map(textOf).join("\n");
}

function globalNpmrcs(): string[] {
  return ["/etc/npmrc", join(realOrSame(Bun.which("node") ?? "/usr/bin/node"), "../../etc/npmrc")];
}

function textOf(path: string): string {
  return statSync(path, { throwIfNoEntry: false })?.isFile() ? readFileSync(path, "utf8") : "";
}

function sourceOf(file: string): string {
  const { env } = process;
  const moved: Record<string, string | undefined> = {
    ".npmrc": env.NPM_CONFIG_USERCONFIG ?? env.npm_config_userconfig,
    ".netrc": env.NETRC,
    ".config/pip/pip.conf": env.PIP_CONFIG_FILE,
    ".config/uv/uv.toml": env.UV_CONFIG_FILE,
  };
  const [, top = "", rest = ""] = /^(\.config|\.cargo)\/(.*)/.exec(file) ?? [];
  const folder = { ".config": env.XDG_CONFIG_HOME, ".cargo": env.CARGO_HOME }[top];
  return moved[file] || (folder ? join(folder, rest) : join(homedir(), file));
}
