import { asObject, asText, isObject, type JsonObject } from "../json.ts";
import { orElse } from "../or-else.ts";
import { parseYaml, yamlText } from "../text/yaml.ts";

/** Whether a setting sends installs to a registry, known by its `HOST[:PORT]` or by the name that a tool gives it. */
export interface InUse {
  host(host: string): boolean;
  name(tool: "CARGO" | "UV", name: string): boolean;
}

/** Gives a settings file's text without the logins that are not in use. A file that cannot be read gives nothing. */
export type Filter = (text: string, inUse: InUse) => string;

const LOGIN = /token|passw|passphrase|secret|auth(ident)?$|user(name)?$|api_?key|^(key|otp)$|credential/i;
/**
 * These would send a tool to a folder of the user's, through a proxy that it cannot reach, or to publish. Cargo's `env`
 * holds the variables of the user's own programs.
 */
const NOT_FOR_A_TRIAL =
  /^(prefix|cache|env|(cache|store|state|logs|target|build|global(-?bin)?)-?(dir|folder)|GO(PATH|MODCACHE|CACHE|BIN|TMPDIR))$|(?<!go|no_?)proxy$|publish|check-url|^(init|email)/i;
const NAMES_A_REGISTRY = ["npmRegistryServer", "url", "index"];

export const FILTERS = {
  /** `key=value` or `key value`, where a key such as `//host/:_authToken` names its registry. */
  lines(text, inUse) {
    const own = [...text.matchAll(/^\s*registry[\s=]+"?([^\s"]+)/gm)].at(-1)?.[1];
    const isKept = (line: string): boolean => {
      const key = /^\s*"?([^\s="]*)/.exec(line)?.[1] ?? "";
      if (/^[#;]/.test(key) || NOT_FOR_A_TRIAL.test(key)) return false;
      if (key.startsWith("//")) return inUse.host(hostIn(key) ?? "");
      return (
        key.includes("://") ||
        !LOGIN.test(key.replace(/always-auth|.*:registry$/, "")) ||
        inUse.host(hostIn(own) ?? "")
      );
    };
    return text.split(/\r?\n/).filter(isKept).join("\n");
  },
  yaml: treeFilter(parseYaml, yamlText),
  toml: treeFilter(Bun.TOML.parse, Bun.TOML.stringify),
  json: treeFilter(JSON.parse, JSON.stringify),

  cargoLogins(text, inUse) {
    const all = Object.entries(asObject(asObject(orElse(() => Bun.TOML.parse(text), {})).registries));
    const used = all.filter(([name]) => inUse.name("CARGO", name));
    return used.length > 0 ? Bun.TOML.stringify({ registries: Object.fromEntries(used) }) : "";
  },

  netrc: (text, inUse) =>
    text
      .replace(/^\s*#.*$/gm, "")
      .split(/(?<!\S)(?=machine\s|default\s|macdef\s)/)
      .filter((entry) => inUse.host(/^machine\s+(\S+)/.exec(entry)?.[1] ?? ""))
      .join(""),

  /** A server's login belongs to the mirror or repository that has its id. */
  maven(text, inUse) {
    const bare = text.replace(
      /<!--.*?-->|<(proxies|properties|localRepository)>.*?<\/\1>|(?<=<settings)\s[^>]*/gs,
      "",
    );
    const field = (xml: string, name: string): string | undefined =>
      new RegExp(`<${name}>\\s*([^<\\s]*)`).exec(xml)?.[1];
    const sources = bare.match(/<(mirror|repository|pluginRepository)>.*?<\/\1>/gs) ?? [];
    const ids = sources
      .filter((xml) => inUse.host(hostIn(field(xml, "url")) ?? ""))
      .map((xml) => field(xml, "id"));
    return bare.replace(/<server>.*?<\/server>/gs, (server) =>
      ids.includes(field(server, "id")) ? server : "",
    );
  },

  /** What a program does with a login cannot be told, so one that has any stays behind. */
  script: (text) => (/passw|token|secret|credentials/i.test(text) ? "" : text.replace(/^\s*\/\/.*$/gm, "")),
} satisfies Record<string, Filter>;

function treeFilter(parse: (text: string) => unknown, write: (tree: JsonObject) => string): Filter {
  return (text, inUse) => {
    const tree = pruned(asObject(orElse(() => parse(text), {})), inUse, false);
    return Object.keys(tree).length > 0 ? write(tree) : "";
  };
}

/** A login belongs to the registry that stands beside it, or else to the nearest one that a key above it names. */
function pruned(tree: JsonObject, inUse: InUse, isUsedAbove: boolean): JsonObject {
  const beside = NAMES_A_REGISTRY.map((key) => hostIn(asText(tree[key]))).find(Boolean);
  const isUsed = beside ? inUse.host(beside) : isUsedAbove;
  return Object.fromEntries(
    Object.entries(tree).flatMap(([key, value]) => {
      const named = hostAsKey(key);
      if (named ? !inUse.host(named) : NOT_FOR_A_TRIAL.test(key)) return [];
      const prune = (each: unknown): unknown =>
        isObject(each) ? pruned(each, inUse, named !== undefined || isUsed) : each;
      if (isObject(value) || Array.isArray(value))
        return [[key, Array.isArray(value) ? value.map(prune) : prune(value)]];
      return named || isUsed || !LOGIN.test(key.replace("AlwaysAuth", "")) ? [[key, value]] : [];
    }),
  );
}

/** Bundler spells `gems.example.com` as `BUNDLE_GEMS__EXAMPLE__COM`. */
function hostAsKey(key: string): string | undefined {
  if (/^BUNDLE_(MIRROR|BUILD)__/.test(key)) return undefined;
  const plain = key.startsWith("BUNDLE_") ? key.slice(7).replaceAll("___", "-").replaceAll("__", ".") : key;
  return hostIn(plain) ?? (/^[\w-]+(\.[\w-]+)+(:\d+)?$/.test(plain) ? plain : undefined);
}

function hostIn(url: string | undefined): string | undefined {
  return /\/\/(?:[^/]*@)?([^/\s]+)/.exec(url ?? "")?.[1];
}
