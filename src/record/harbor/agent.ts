import { isObject } from "../../system/json.ts";
import type { HarborTrial } from "./trial.ts";

/** One copies the reference app and the other does nothing. They test a task, and measure no agent. */
const STAND_INS = ["oracle", "nop"];
/** These are only told of an MCP server in their prompt, so it is no fault if they never connect. */
const WITHOUT_MCP_CLIENT = ["terminus-2", "mini-swe-agent", "swe-agent", "dspy-rlm", ...STAND_INS];

export interface HarborAgent {
  name: string;
  model: string | null;
  /** A digest of the options that change what it does, where it was given any. They may hold secrets. */
  settings?: string;
  /** Equal only for trials of one agent, model and settings. */
  label: string;
  isStandIn: boolean;
  connectsToMcp: boolean;
}

export function agentOf({ config, result }: HarborTrial): HarborAgent {
  const { agent } = config;
  const name = agent?.name ?? agent?.import_path ?? result?.agent_info?.name ?? "oracle";
  const model = agent?.model_name ?? result?.agent_info?.model_info?.name ?? null;
  const options = Object.entries({
    kwargs: agent?.kwargs,
    env: agent?.env,
    skills: agent?.skills,
    servers: agent?.mcp_servers,
    seconds: agent?.override_timeout_sec,
    instructions: config.extra_instructions,
    instructionFiles: config.extra_instruction_paths,
    multiplier:
      config.agent_timeout_multiplier ?? (config.timeout_multiplier !== 1 && config.timeout_multiplier),
  }).filter(([, value]) => (isObject(value) || Array.isArray(value) ? Object.keys(value).length > 0 : value));
  const settings =
    options.length > 0 ? Bun.SHA256.hash(JSON.stringify(options), "hex").slice(0, 8) : undefined;
  return {
    ...{ name, model, settings },
    label: [name, model, settings].filter(Boolean).join(" "),
    isStandIn: STAND_INS.includes(name),
    connectsToMcp: !WITHOUT_MCP_CLIENT.includes(name),
  };
}
