import { folder } from "./pdesk.ts";

const ARMS = { "shop-html": "html", "shop-html_mcp": "html+mcp", "shop-edited": "edited" };

/** What the sidecar of one of these tasks leaves for Harbor to collect. */
export function exportedTask(name, docs = "d1") {
  return {
    ...{ format: 1, scenario: "shop", arm: ARMS[name], port: 8787, instruction: "Build.", docsDigest: docs },
    inputs: {
      name: "shop",
      arms: Object.values(ARMS).map((arm) => ({ name: arm, mode: arm === "edited" ? "html" : arm, env: {} })),
      tasks: [{ id: "shop", title: "Shop", prompt: "Build." }],
      digests: { docs },
      timeoutMs: 60_000,
    },
    armOfTask: ARMS,
    warnings: [],
  };
}

export const trajectory = (...replies) => ({
  schema_version: "ATIF-v1.6",
  session_id: crypto.randomUUID(),
  agent: { name: "claude-code", version: "2.1" },
  steps: [{ source: "user", message: "Build." }, ...replies].map((step, index) => ({
    step_id: index + 1,
    ...step,
  })),
});

export const reply = (prompt_tokens, completion_tokens) => ({
  source: "agent",
  message: "Done.",
  metrics: { prompt_tokens, completion_tokens },
});

/**
 * A job's folder, shaped as Harbor writes it; harbor.peer.ts reads real ones. Each trial takes `task`, `rewards`,
 * `error`, `agent`, more keys of its `result`, and `files`.
 */
export function harborJob(trials, config = {}, job_id = crypto.randomUUID()) {
  const files = trials.flatMap(
    ({ task = "pdesk/shop-html", rewards, error, agent = "claude-code", ...more }, index) => {
      const trial_name = `${task.split("/").at(-1)}__T${index}`;
      const own = {
        trial_name,
        job_id,
        task: { path: `tasks/${task.split("/").at(-1)}` },
        agent: { name: agent },
      };
      const at = (seconds) => new Date(1_800_000_000_000 + index * 100_000 + seconds * 1000).toISOString();
      const result = {
        ...{
          task_name: task,
          trial_name,
          task_checksum: "c1",
          config: own,
          started_at: at(0),
          finished_at: at(60),
        },
        agent_info: { name: agent, version: "2.1", model_info: null },
        agent_execution: { started_at: at(10), finished_at: at(40) },
        verifier_result: rewards ? { rewards } : null,
        exception_info: error ? { exception_type: error, exception_message: "It broke.\nAt length." } : null,
        ...more.result,
      };
      return Object.entries({ "config.json": own, "result.json": result, ...more.files })
        .filter(([, content]) => content !== null)
        .map(([name, content]) => [
          `${trial_name}/${name}`,
          typeof content === "string" ? content : JSON.stringify(content),
        ]);
    },
  );
  return folder({ "config.json": JSON.stringify(config), ...Object.fromEntries(files) });
}
