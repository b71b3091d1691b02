import { once } from "../once.ts";
import { PUBLIC_REGISTRIES, registryUrls } from "../process/package-settings.ts";

const URL_HOST = String.raw`https?:\/\/(?:[^\s/"'<>]{1,300}@)?([\w.-]+(?::\d+)?)`;
/** How package tools name a registry: in a setting, in a line of their log, and in the address of a package. */
const SHOWN = [
  String.raw`(?:registry(?:_?server)?|index[-_]url|goproxy|looking in indexes)\\?["']?\s?[=: ]\s?\\?["']?${URL_HOST}`,
  String.raw`\bnpm (?:error|err!|http|warn) [^\n]{0,40}?\b(?:GET|fetch|request to)\b[ \d-]{1,8}${URL_HOST}`,
  String.raw`${URL_HOST}\/[^\s"']{0,300}?(?:\/-\/[\w.-]+\.tgz|\.whl)\b`,
].map((source) => new RegExp(source, "gi"));

/** The hosts of the package registries that a text shows, which need not be this machine's. */
export function registriesShownIn(text: string): string[] {
  return SHOWN.flatMap((pattern) => Array.from(text.matchAll(pattern), ([, host = ""]) => host));
}

/** Replaces each address at one of these hosts, with its login and its path. A public registry gives nothing away. */
export function registryMasker(hosts: readonly string[]): (text: string) => string {
  const spellings = [...new Set(hosts)]
    .filter((host) => !PUBLIC_REGISTRIES.includes(host.toLowerCase()))
    .map((host) => {
      // On another port of this machine may be the sandbox or the app. A name with no dot may be a word.
      if (/^(localhost|127\.)/.test(host)) return `${RegExp.escape(host)}(?!:)`;
      const name = host.replace(/:\d+$/, "");
      return name.includes(".")
        ? RegExp.escape(name)
        : `(?<=//|@)${RegExp.escape(name)}|${RegExp.escape(name)}(?=:\\d)`;
    });
  if (spellings.length === 0) return (text) => text;
  const address = new RegExp(
    String.raw`(?:https?:\/\/(?:[^\s/"'<>]{1,300}@)?|(?<![\w.-]))(?:${spellings.join("|")})(?![\w-]|\.\w)(?::\d+)?(?:\/[^\s"'<>)\\]*)?`,
    "gi",
  );
  return (text) => text.replace(address, "[masked:registry]");
}

const ownMasker = once(() => registryMasker(registryUrls().map((url) => new URL(url).host)));

/** Masks the registries that this machine's settings name. */
export function withoutOwnRegistries(text: string): string {
  return ownMasker()(text);
}
