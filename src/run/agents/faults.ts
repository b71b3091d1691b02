import { AGENT_FAULTS, type AgentFaultCode, type Fault } from "../../record/formats/fault.ts";
import { maskKeys } from "../../system/secrets/mask.ts";
import type { Driver } from "./driver.ts";

export type { AgentFaultCode as FaultKind, Fault };

/** `said` is the error as the agent gave it. Its start is kept, masked and on one line. */
export function faultOf(
  driver: Pick<Driver, "name" | "loginRemedy">,
  code: AgentFaultCode,
  said = "",
): Fault {
  const detail = maskKeys(Bun.stripANSI(said).slice(0, 4000))
    .replace(/\s+/g, " ")
    .slice(0, 300)
    .replace(/[.\s]+$/, "")
    .trim()
    .toWellFormed();
  return {
    code,
    cause: AGENT_FAULTS[code],
    changedTask: code === "lostMcp" || code === "lostSearchMcp",
    agent: driver.name,
    loginRemedy: driver.loginRemedy,
    detail,
  };
}
