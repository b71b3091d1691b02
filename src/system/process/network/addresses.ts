import { usageError } from "../../error.ts";
import { plainHost } from "../../http/hosts.ts";
import { bracketed, EVERY_ADDRESS } from "../../http/listen.ts";

/** A host and port that a confined program may connect to. The host may begin with `*.`. */
export interface Address {
  host: string;
  port: number;
}

const WEB_PORTS: Record<string, number> = { "http:": 80, "https:": 443 };
const HOST = /^(\*\.)?[\w-]+(\.[\w-]+)*$|^[\da-f:]+$/;

/** Of a URL, `HOST:PORT` or `HOST`, which stands for ports 80 and 443. Empty where the text is none of these. */
export function addressesOf(text: string): Address[] {
  const isUrl = text.includes("://");
  // A scheme that has no port of its own keeps the one that was typed, even 80.
  const url = URL.parse(isUrl ? text : `any://${text}`);
  const named = plainHost(url?.hostname ?? "");
  if (!url || !HOST.test(named) || url.port === "0") return [];
  const host = EVERY_ADDRESS.get(named) ?? named;
  const port = Number(url.port) || WEB_PORTS[url.protocol];
  if (port) return [{ host, port }];
  return isUrl ? [] : Object.values(WEB_PORTS).map((port) => ({ host, port }));
}

/** `localhost` stands for both loopback addresses. */
export function coversHost({ host }: Pick<Address, "host">, name: string): boolean {
  if (host === "localhost" && ["127.0.0.1", "::1"].includes(name)) return true;
  return host === name || (host.startsWith("*.") && name.endsWith(host.slice(1)));
}

/** The values of `--allow`, each in one spelling, and without the path or password that a pasted URL may have. */
export function parseAllowed(texts: readonly string[]): string[] {
  const spelt = texts
    .flatMap((text) => text.split(","))
    .map((text) => {
      const [first, second] = addressesOf(text.trim());
      if (!first) {
        const remedy =
          "Write it as in --allow github.com, --allow '*.example.com' or --allow localhost:5432.";
        throw usageError(
          "usage",
          `--allow "${text.replace(/[^/]*@/, "")}" is not HOST or HOST:PORT.`,
          remedy,
        );
      }
      const host = bracketed(first.host);
      return second ? host : `${host}:${first.port}`;
    });
  return [...new Set(spelt)].sort();
}
