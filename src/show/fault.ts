import type { AgentFaultCode, Fault, Undecided } from "../record/formats/fault.ts";

type Words = [reason: string, remedy: string];

const TAKES_MCP = "Check that it takes an MCP server over HTTP and may call its tools.";

/** Each follows the agent's name. With no remedy here, it is the agent's own advice on logging in. */
const OF_AGENT: Record<AgentFaultCode, [what: string, remedy?: string]> = {
  quota: [
    "was refused for a rate limit or quota",
    "Wait for the limit to lift, add credit, or lower --jobs.",
  ],
  auth: ["is not logged in, or its key was refused"],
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
};

/** The `reason` of an attempt's row: the fault that decided its status, or else why its grade is undetermined. */
export function attemptReason(why: {
  fault?: Fault;
  isRepair?: boolean;
  undecided?: Undecided;
}): string | undefined {
  const { fault, isRepair, undecided } = why;
  if (!fault) return undecided && undecidedText(undecided);
  return isRepair && fault.cause === "outside"
    ? `Its repair was cut off. ${faultText(fault)}`
    : faultText(fault);
}

export function faultText(fault: Fault): string {
  return wordsFor(fault)[0];
}

export function faultRemedy(fault: Fault): string {
  return wordsFor(fault)[1];
}

function wordsFor(fault: Fault): Words {
  switch (fault.code) {
    case "upstream_down":
      return [
        "A server behind the sandbox was down while the agent worked.",
        "Check that it is up, and that no request ends it.",
      ];
    case "rate_limited":
      return [
        "A server behind the sandbox was refusing everyone with 429 while the agent worked.",
        "Check its rate limit.",
      ];
    case "internal_error":
      return [
        "A request failed inside pdesk while the agent worked.",
        "See the warning that was printed then.",
      ];
    case "disk_full":
      return [
        `The temp folder's disk was full ${fault.cause === "outside" ? "before" : "during"} the attempt.`,
        "Free some space, or set TMPDIR to a larger disk.",
      ];
    case "never_connected":
      return [
        `The agent never connected to ${fault.server === "docs" ? "the Docs MCP" : "pdesk's search tools"}.`,
        "Check that it can use an MCP server over HTTP.",
      ];
    case "search_failed":
      return [`A search failed: ${fault.detail}.`, fault.remedy];
    case "error":
      return [fault.error.message, fault.error.remedy];
    case "greeting_failed":
      return [
        `The agent ended on an error, and a greeting with no work in it then failed too. ${fault.error.message}`,
        fault.error.remedy,
      ];
    case "crash":
      return [
        `pdesk could not go on with the attempt: ${fault.detail}.`,
        "Check the disk and the temp folder.",
      ];
    default: {
      const [what, remedy = fault.loginRemedy] = OF_AGENT[fault.code];
      return [`${fault.agent} ${what}${fault.detail && `: ${fault.detail}`}.`, remedy];
    }
  }
}

function undecidedText(undecided: Undecided): string {
  switch (undecided.code) {
    case "no_grader":
      return "The scenario has no grader.";
    case "open_checks":
      return `The grader could not decide: ${undecided.names.join("; ")}.`;
    case "not_checked":
      return aboutWorkspace(faultText(undecided.fault), undecided.workspace);
    case "trial_not_collected":
      return "Harbor did not collect the sandbox's trial.";
    case "sandbox_ended_early":
      return "The sandbox did not last until the agent had ended.";
    case "app_not_collected":
      return "Harbor did not collect the app.";
    case "app_not_unpacked":
      return "The app's archive could not be unpacked.";
    case "verifier_failed":
      return undecided.error.message;
  }
}

/** Takes the workspace's path out of an error's message, since the path says nothing once the folder is gone. */
export function aboutWorkspace(text: string, workspace: string): string {
  const inside = text.replaceAll(`${workspace}/`, "");
  return inside.replaceAll(workspace, inside.startsWith(workspace) ? "The workspace" : "the workspace");
}
