import { getDomain } from "tldts";

/** The registrable domain of a URL or a host. Sites on a shared host, such as `x.github.io`, each have their own. */
export function domainOf(urlOrHost: string): string {
  const host = (URL.parse(urlOrHost)?.hostname || URL.parse(`http://${urlOrHost}`)?.hostname) ?? urlOrHost;
  return getDomain(host, { allowPrivateDomains: true }) ?? host.toLowerCase();
}

const TRACKING = /^(utm_\w+|fbclid|gclid|mc_[ce]id)$/i;

/** Equal for two spellings of one page: with a fragment, a final slash or a tracking parameter, and without. */
export function pageKey(text: string): string {
  const url = URL.parse(text.trim());
  if (!url) return text;
  const query = new URLSearchParams([...url.searchParams].filter(([name]) => !TRACKING.test(name)));
  return `${url.protocol}//${url.host}${url.pathname.replace(/\/$/, "")}?${query}`;
}
