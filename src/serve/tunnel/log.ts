/** `api.` is the service that hands out tunnels. It appears, as a URL, in the error when that request fails. */
const PUBLIC_URL = /https:\/\/(?!api\.)[a-z\d-]+\.trycloudflare\.com(?![\w-]|\.\w)/;
const REGISTERED = /\bRegistered tunnel connection\b/;
/** cloudflared parses the 429 page as JSON, so the status shows only in a field of its unmarshal error. */
const RATE_LIMITED = /429 Too Many Requests|status_code="?429\b|error code: 1015\b/;
const TROUBLE = /(^|\s)(ERR|FTL)\s/;
const OUR_EMPTY_CONFIG = /Configuration file .* was empty/;
const LINE_START = /^\S+Z (DBG|INF|WRN|ERR|FTL) /;
const LONGEST_QUOTE = 300;

export interface TunnelLog {
  url?: string;
  registered: boolean;
  rateLimited: boolean;
  /** The latest error or, failing that, the latest line. */
  lastWords?: string;
  troubled: boolean;
}

export const EMPTY_LOG: TunnelLog = { registered: false, rateLimited: false, troubled: false };

/** What is known after one more line of cloudflared's output. */
export function readLogLine(log: TunnelLog, rawLine: string): TunnelLog {
  const line = Bun.stripANSI(rawLine).trim();
  if (line === "" || OUR_EMPTY_CONFIG.test(line)) return log;
  // The error that ends cloudflared is printed bare, with no time or level.
  const trouble = TROUBLE.test(line) || !LINE_START.test(line);
  const registers = REGISTERED.test(line);
  const errorStands = log.troubled && !trouble && !registers;
  return {
    url: log.url ?? (TROUBLE.test(line) ? undefined : line.match(PUBLIC_URL)?.[0]),
    registered: log.registered || registers,
    rateLimited: log.rateLimited || RATE_LIMITED.test(line),
    lastWords: errorStands ? log.lastWords : line.replace(LINE_START, "").slice(0, LONGEST_QUOTE),
    troubled: errorStands || (trouble && !registers),
  };
}
