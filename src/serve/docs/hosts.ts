/** A production URL, and the sandbox path that stands in for it. */
export interface HostRule {
  url: string;
  to: string;
}

/** Puts the sandbox's origin in place of production URLs. */
export type Rehost = (text: string, origin: string) => string;

/** Stands for the sandbox's origin in text that is made before the origin is known. */
export const SANDBOX_ORIGIN = "https://sandbox.pdesk.invalid";

const SLASH = String.raw`\\?/`;

/**
 * Matches with either scheme or none, and with slashes escaped as in JSON inside a script.
 * A longer host name, another port, a longer path segment or an email address is left alone.
 */
export function rehoster(rules: readonly HostRule[]): Rehost {
  const targets = new Map<string, string>();
  for (const { url, to } of [...rules, { url: SANDBOX_ORIGIN, to: "" }]) {
    const { host, pathname } = new URL(url);
    const key = (host + pathname).replace(/\/+$/, "").toLowerCase();
    if (!targets.has(key)) targets.set(key, to);
  }
  const places = [...targets.keys()]
    .sort((a, b) => b.length - a.length)
    .map((key) => key.split("/").map(RegExp.escape).join(SLASH));
  const pattern = new RegExp(
    String.raw`(?:((?:https?:)?${SLASH}${SLASH})|(?<![\w.@/-]))(${places.join("|")})(?![\w-]|[.:]\w)`,
    "gi",
  );
  return (text, origin) =>
    text.replace(pattern, (_match, scheme: string | undefined, place: string) => {
      const path = targets.get(place.replaceAll("\\", "").toLowerCase());
      return (scheme === undefined ? origin.replace(/^https?:\/\//, "") : origin) + path;
    });
}
