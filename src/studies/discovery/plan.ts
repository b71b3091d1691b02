import { tmpdir } from "node:os";
import { resolve } from "node:path";
import { isPackageName } from "../../builtin/team-room/package-tarball.ts";
import type { Plan, RunRequest } from "../../run/plan.ts";
import { planScenario } from "../../run/scenario-plan.ts";
import { loadScenario } from "../../serve/scenario/load.ts";
import { realPathToBe } from "../../system/disk-paths.ts";
import { usageError } from "../../system/error.ts";
import { realOrSame } from "../../system/process/places.ts";
import { connectProvider } from "../search/parallel.ts";
import { discoveryTask } from "./discover.ts";
import { hideFromProcessList, type Place, refuseLeaks, type Target } from "./leaks.ts";
import { askRegistry } from "./registry.ts";
import searchRequest from "./request.txt" with { type: "text" };
import { spellingsOf } from "./spellings.ts";

/** The team room with no package named, and web search to find one. */
export async function planDiscovery(
  name: string,
  typedTarget: string | undefined,
  request: RunRequest,
): Promise<Plan> {
  refuseMisuse(name, request);
  const base = await planScenario(name, request);
  const { prompt: brief } = await loadScenario(name, request);
  const target = targetOf(typedTarget, brief);
  if (target) refuseLeaks(target, placesIn(request, base.tasks.map(({ prompt }) => prompt).join("\n")));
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
    warnings: provider.hermetic ? [...base.warnings, { code: "hermetic_search" }] : base.warnings,
    async vetAgent(agent, confinement) {
      if (!target) return [];
      refuseLeaks(target, await agent.exposure({}));
      const warnings = confinement.kind === "none" ? [hideFromProcessList(target)] : [];
      const lookUp = await askRegistry([target.name], request.signal);
      if (lookUp(target.name, null) === "no_package")
        warnings.push({ code: "target_not_in_registry", target: target.name });
      return warnings;
    },
  };
}

function refuseMisuse(name: string, { repairs, package: assigned, compare }: RunRequest): void {
  if (name !== "team-room") throw usageError("usage", "--discovery is for team-room.", "Leave it out.");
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

/** What the user chose. The rest of what an agent is given is known only once the agent is. */
function placesIn({ promptFile, env, agent, model = "", out }: RunRequest, prompt: string): Place[] {
  const folder = (place: string, path: string, remedy: string): Place => ({
    place: `${place}, ${path}`,
    text: `${path}\n${realPathToBe(path)}`,
    remedy,
  });
  const builtIn = { place: "pdesk's own request", remedy: "Discovery cannot test a package by that name." };
  return [
    promptFile === undefined
      ? { ...builtIn, text: prompt }
      : { place: `the prompt file ${promptFile}`, text: prompt },
    { ...builtIn, text: searchRequest },
    ...Object.entries(env).map(([name, value]) => ({ place: `--env ${name}`, text: `${name}=${value}` })),
    { place: "--agent", text: agent },
    { place: "--model", text: model },
    folder("the working folder", process.cwd(), "Run pdesk from another folder."),
    folder("the temporary folder", realOrSame(tmpdir()), "Set TMPDIR to another folder."),
    ...(out === undefined
      ? []
      : [folder("--out", resolve(out), "Choose another name, and rename it afterwards.")]),
  ];
}
