import type { Fault } from "../../record/formats/fault.ts";
import { maskKeys } from "../../system/secrets/mask.ts";
import type { Driver } from "./driver.ts";

export type { Fault };

const TAKES_MCP = "Check that it takes an MCP server over HTTP and may call its tools.";

/** The model's API ended the run for a reason of its own, or the run ended before any work. */
const OUTSIDE = {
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
} as const;

/** The work may have brought these on. */
const UNKNOWN = {
  unexplained: [
    "ended on an error that its work may have caused",
    "See what it printed, in the trial's folder.",
  ],
  stalled: ["ran out of time while requests to its model were failing", "Check the gateway."],
  mute: [
    "ran out of time with nothing printed or written",
    "Check that it reaches its model, or allow more time.",
  ],
  lostMcp: ["lost the Docs MCP", TAKES_MCP],
  lostSearchMcp: ["lost pdesk's search tools", TAKES_MCP],
  pdesk: ["could not be run or recorded", "Check the disk and the temp folder."],
} as const;

const FAULTS = { ...OUTSIDE, ...UNKNOWN };

export type FaultKind = keyof typeof FAULTS;

export function faultOf(driver: Pick<Driver, "name" | "loginRemedy">, kind: FaultKind, detail = ""): Fault {
  const [what, remedy = driver.loginRemedy] = FAULTS[kind];
  const quoted = maskKeys(Bun.stripANSI(detail).slice(0, 4000))
    .replace(/\s+/g, " ")
    .slice(0, 300)
    .replace(/[.\s]+$/, "")
    .trim()
    .toWellFormed();
  return {
    kind,
    cause: kind in OUTSIDE ? "outside" : "unknown",
    changedTask: kind === "lostMcp" || kind === "lostSearchMcp",
    reason: `${driver.name} ${what}${quoted && `: ${quoted}`}.`,
    remedy,
  };
}
