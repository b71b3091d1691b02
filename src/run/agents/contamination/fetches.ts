import type { Invocation } from "../../../system/shell/invocations.ts";
import { INTERPRETER } from "./reads.ts";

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

/** The addresses that one program of a command line reads from. */
export function fetchesOf({ program, args, text }: Invocation): string[] {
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
export function outsidePage(address: string, sandboxUrl: string, upstreamUrl = ""): string | undefined {
  const url = URL.parse(address);
  if (!url || /[${}]/.test(url.host) || url.host === URL.parse(sandboxUrl)?.host) return undefined;
  const upstream = URL.parse(upstreamUrl);
  const isUpstream = upstream !== null && LOCAL.test(upstream.hostname) && upstream.port === url.port;
  if (LOCAL.test(url.hostname) && !isUpstream) return undefined;
  const page = `${url.protocol}//${url.host}${url.pathname}`;
  return A_PACKAGE.test(page) ? undefined : page;
}

/** Whether it asks a registry or GitHub what there is. Looking up a package by its name is not that. */
export function searchesPackages({ program, args }: Invocation): boolean {
  const verb = args.find((arg) => !arg.startsWith("-")) ?? "";
  return /^(p?npm|yarn|gh)$/.test(program) && /^(search|find|se?)$/.test(verb);
}

export function isRegistrySearch(address: string): boolean {
  return URL.parse(address)?.pathname.endsWith("/-/v1/search") === true;
}
