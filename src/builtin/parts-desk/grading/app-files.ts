import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { MIB } from "../../../system/http/body.ts";
import { spellingsOf } from "../../../system/secrets/masker.ts";
import { DEMO_CLIENT, DEMO_SUPPLIER } from "../credentials.ts";

const NOT_THE_APPS = new Set(["node_modules", ".git", "site-packages", "__pycache__"]);
const LARGEST_FILE = 256 * MIB;
const REPAIRER_KEY = /pdesk_key_[\da-f]{40}/g;
const SQLITE_SIDE_FILE = /-(wal|shm|journal)$/;
/** Tells an app where the sandbox is. Most have its URL written into them instead. */
export const URL_VARIABLE = "PDESK_SANDBOX_URL";
const TELLING = {
  urlVariable: URL_VARIABLE,
  client: DEMO_CLIENT.client_id,
  supplierKey: DEMO_SUPPLIER.api_key,
  webhookSecret: /pdesk_whsec_[\da-f]{40}/,
  tunnelledSandbox: /\w\.trycloudflare\.com/,
  readingOrders: /procurements\.(get|list)/,
  subscribing: /\bsubscribe\b/,
  tunnel: /cloudflared|ngrok|localtunnel|smee\.io/,
};

type Telling = keyof typeof TELLING;

/** What an app's files hold, whatever their kind. */
export interface AppFiles {
  /** Repairer keys. */
  keys: string[];
  /** The files that hold one, by their paths from the app's folder. */
  keyFiles: string[];
  holds: ReadonlySet<Telling>;
  /** The ports of the loopback URLs that they name. */
  ports: number[];
}

/** `knownKeys` are also looked for in base64 and hex. */
export function surveyFiles(folder: string, knownKeys: readonly string[]): AppFiles {
  const [keys, keyFiles, ports] = [new Set<string>(), new Set<string>(), new Set<number>()];
  const holds = new Set<Telling>();
  const disguises = knownKeys.map((key) => ({
    key,
    forms: spellingsOf(key).map(({ bytes }) => bytes.toString("latin1")),
  }));
  const files = filesIn(folder);
  for (const file of files) {
    // Without its zero bytes, UTF-16 reads as ASCII.
    const text = readFileSync(join(folder, file), "latin1").replaceAll("\0", "");
    const encoded = disguises.filter(({ forms }) => forms.some((form) => text.includes(form)));
    for (const key of [...(text.match(REPAIRER_KEY) ?? []), ...encoded.map(({ key }) => key)]) {
      keys.add(key);
      keyFiles.add(file.replace(SQLITE_SIDE_FILE, ""));
    }
    for (const name of Object.keys(TELLING) as Telling[])
      if (text.search(TELLING[name]) !== -1) holds.add(name);
    for (const [, port] of text.matchAll(/\/\/(?:127\.0\.0\.1|localhost):(\d{2,5})/g))
      ports.add(Number(port));
  }
  return {
    keys: [...keys],
    // A database and its log are of no use apart.
    keyFiles: files.filter((file) => keyFiles.has(file.replace(SQLITE_SIDE_FILE, ""))),
    holds,
    ports: [...ports],
  };
}

function filesIn(folder: string, under = ""): string[] {
  return readdirSync(join(folder, under), { withFileTypes: true }).flatMap((entry) => {
    const path = join(under, entry.name);
    if (entry.isDirectory()) return NOT_THE_APPS.has(entry.name) ? [] : filesIn(folder, path);
    return entry.isFile() && statSync(join(folder, path)).size <= LARGEST_FILE ? [path] : [];
  });
}
