import { maskKeys } from "../secrets/mask.ts";
import type { AgentRun } from "./agent.ts";
import type { Driver } from "./driver.ts";

export type Fault = NonNullable<AgentRun["fault"]>;

const TAKES_MCP = "Check that it takes an MCP server over HTTP and may call its tools.";
const FAULTS = {
  quota: [
    "was refused for a rate limit or quota",
    "Wait for the limit to lift, add credit, or lower --jobs.",
  ],
  auth: ["is not logged in, or its key was refused", undefined],
  connection: ["could not reach its model", "Check the network, and the gateway's address if you set one."],
  server: ["got a server error from its model's gateway", "Try again when the gateway has recovered."],
  model: ["asked for a model that the gateway does not offer", "Check --model and the gateway's address."],
  refused: [
    "ended on an error before its model said anything",
    "Check --model, and the gateway's address if you set one.",
  ],
  mcp: ["could not use the Docs MCP", TAKES_MCP],
  searchMcp: ["could not use pdesk's search tools", TAKES_MCP],
  silent: ["ran out of time with no output from its model", "Check the gateway, or allow more time."],
  start: [
    "ended before its model said anything",
    "Check that it starts with a new HOME. --env passes it a variable.",
  ],
  declared: ["reported a fault of its environment", "See what it printed, in the trial's folder."],
  pdesk: ["could not be run or recorded", "Check the disk and the temp folder."],
} as const;

export type FaultKind = keyof typeof FAULTS;

const STATUS = /(?:status(?: code)?|error(?: code)?|http(?:\/[\d.]+)?|"code")"?[:= ]+\(?([45]\d\d)\b/i;
/** The task's own doing, whatever status a gateway gives it. */
const OUTGROWN =
  /prompt is too long|context[ _](window|length)|maximum context|max(imum)?[ _](output[ _])?(tokens|turns)|usage policy|content[ _](filter|policy)/i;
const WORDS: [FaultKind, RegExp][] = [
  [
    "quota",
    /rate[ _-]?limit|quota|too many requests|(usage|session|weekly|spend(ing)?) limit|hit your .{0,20}limit|credit balance|(out of|insufficient) (credits?|funds|balance)|billing|resource[ _]exhausted/i,
  ],
  [
    "auth",
    /authenticat|unauthori[sz]ed|forbidden|api[ _-]?key|not logged in|\/login|(log|sign) ?in again|(access|refresh|oauth) token|environment variable/i,
  ],
  [
    "server",
    /overloaded|(internal )?server[ _]error|bad gateway|unavailable|gateway time|high demand|at capacity/i,
  ],
  [
    "connection",
    /ECONN|ENOTFOUND|ETIMEDOUT|EAI_AGAIN|connection[ _]?(error|refused|reset|closed|failed|lost)|unable to connect|error sending request|stream (disconnected|closed|idle)|request timed out|fetch failed|socket|certificate|waiting for network/i,
  ],
  ["model", /model.{0,80}(not[ _]found|not (exist|supported))|issue with the selected model/i],
];

export function kindOfStatus(status: unknown): FaultKind | undefined {
  if (typeof status !== "number") return undefined;
  if (status >= 500 && status < 600) return "server";
  const kinds: Record<number, FaultKind> = {
    401: "auth",
    402: "quota",
    403: "auth",
    407: "auth",
    408: "connection",
    429: "quota",
  };
  return kinds[status];
}

/** The fault that an agent's own error message speaks of. Undefined if the agent brought it on itself. */
export function kindOf(text: string, known?: FaultKind): FaultKind | undefined {
  const byStatus = known ?? kindOfStatus(Number(STATUS.exec(text)?.[1]));
  // A rate limit may well mention a maximum of tokens.
  if (byStatus !== "quota" && OUTGROWN.test(text)) return undefined;
  return byStatus ?? WORDS.find(([, words]) => words.test(text))?.[0];
}

export function faultOf(driver: Pick<Driver, "name" | "loginRemedy">, kind: FaultKind, detail = ""): Fault {
  const [what, remedy = driver.loginRemedy] = FAULTS[kind];
  const quoted = maskKeys(Bun.stripANSI(detail).slice(0, 4000))
    .replace(/\s+/g, " ")
    .slice(0, 300)
    .replace(/[.\s]+$/, "")
    .trim()
    .toWellFormed();
  return { kind, reason: `${driver.name} ${what}${quoted && `: ${quoted}`}.`, remedy };
}
