// A discovery run starts here. task.ts gives the agent search tools and seals what it chose, which choice.ts reads
// from its app. report.ts lists the attempts afterwards.

import { isPackageName } from "../../builtin/team-room/package-tarball.ts";
import type { Plan, RunRequest } from "../../run/plan.ts";
import { planScenario } from "../../run/scenario-plan.ts";
import { loadScenario } from "../../serve/scenario/load.ts";
import { taskOf } from "../../serve/scenario/tasks.ts";
import { usageError } from "../../system/error.ts";
import { connectProvider } from "../search/parallel.ts";
import { hideFromProcessList, refuseIfNamed, userInputs } from "./hide-target.ts";
import { askRegistry } from "./npm-registry.ts";
import { asRunWarning } from "./show/messages.ts";
import { spellingsOf, type Target } from "./spellings.ts";
import { discoveryTask } from "./task.ts";

/** The team room with no package named, and web search to find one. */
export async function planDiscovery(
  name: string,
  typedTarget: string | undefined,
  request: RunRequest,
): Promise<Plan> {
  refuseMisuse(name, request);
  const base = await planScenario(name, request);
  const { prompt: brief } = taskOf(await loadScenario(name, request));
  const target = targetOf(typedTarget, brief);
  if (target) refuseIfNamed(target, userInputs(request, base.tasks.map(({ prompt }) => prompt).join("\n")));
  const provider = connectProvider();

  return {
    ...base,
    arms: [{ name: "discovery", mode: "none", env: {} }],
    tasks: base.tasks.map((task) => discoveryTask(task, { provider, target, brief })),
    digests: {
      ...base.digests,
      search: provider.hermetic ? "hermetic" : "live",
      ...(target && { target: target.name }),
    },
    needsMcp: "search",
    noRate: "Discovery lists its attempts, and claims no rate.",
    warnings: provider.hermetic
      ? [...base.warnings, asRunWarning({ code: "hermetic_search" })]
      : base.warnings,
    async vetAgent(agent, confinement) {
      if (!target) return [];
      refuseIfNamed(target, await agent.exposure({}));
      const warnings = confinement.kind === "none" ? [hideFromProcessList(target)] : [];
      const lookUp = await askRegistry([target.name], request.signal);
      if (lookUp(target.name, null) === "no_package")
        warnings.push({ code: "target_not_in_registry", target: target.name });
      return warnings.map(asRunWarning);
    },
  };
}

function refuseMisuse(name: string, { agents, repairs, package: assigned, compare }: RunRequest): void {
  if (name !== "team-room") throw usageError("usage", "--discovery is for team-room.", "Leave it out.");
  if (agents.length > 1)
    throw usageError("usage", "Discovery compares nothing, so it takes one --agent.", "Make a run for each.");
  if (repairs > 0)
    throw usageError(
      "usage",
      "A discovery choice is sealed before any feedback, so it gets no repairs.",
      "Leave out --repairs.",
    );
  if (assigned)
    throw usageError(
      "usage",
      "--package names a package to the agent, and --discovery must name none.",
      "Make a run for each. With --discovery, give the package as --target.",
    );
  if (compare)
    throw usageError(
      "usage",
      "--compare tests a difference in rates, and discovery claims no rate.",
      "Make a run for each value, with --env.",
    );
}

function targetOf(typed: string | undefined, brief: string): Target | undefined {
  const name = typed?.trim().toLowerCase();
  if (name === undefined) return undefined;
  if (isPackageName(name)) return { name, ...spellingsOf(name, brief) };
  const remedy = "Give the name alone, with no version, as in --target socket.io or --target @acme/live.";
  throw usageError("bad_target", `--target "${typed}" is not the name of an npm package.`, remedy);
}
