/** Something that an agent read and that could have given the answer away. A row stores it in words. */
export type Contamination = {
  /** The path, address, command or query, masked and cut short. */
  target: string;
} & (
  | { code: "outside_workspace" | "outside_sandbox" | "web_search" }
  /** It had pdesk's search tools, and used something else. */
  | { code: "fetch_without_tools" | "search_without_tools" }
  /** `what` is the task's own name for the files that the agent was told not to read. */
  | { code: "off_limits"; what: string }
);
