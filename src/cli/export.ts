import { BUILTINS } from "../builtin/index.ts";
import { EXAMPLE_AGENT } from "../run/agents/index.ts";
import { exportToHarbor } from "../run/harbor/export.ts";
import { exportText } from "../show/export.ts";
import { EXIT } from "../system/error.ts";
import { warn } from "../system/log.ts";
import { command, misuseOf, textFlag } from "./command.ts";
import { parseCount, parseList, parseMilliseconds } from "./flag-values.ts";
import { unlessStopped, watchForInterrupt } from "./interrupt.ts";
import { print, printJson } from "./output.ts";

export default command({
  name: "export",
  description:
    "Write a Harbor task for each task and arm: the sandbox as a sidecar, a verifier and an oracle",
  args: {
    target: { type: "positional", required: true, description: "harbor" },
    scenario: {
      type: "positional",
      required: true,
      description: "parts-desk, team-room, or a folder with a scenario.yaml",
    },
    out: textFlag(
      "dir",
      "Required: a new or empty folder. It gets a copy of pdesk for the images, about 200 MB",
    ),
    arms: textFlag("arms", "As for run. Default: the scenario's own, or html,full"),
    only: textFlag("ids", "Only these tasks of a suite"),
    timeout: textFlag("seconds", "The agent's time limit. Default: 30m"),
    env: textFlag(
      "NAME",
      "A variable that the scenario's commands need. Only its name is written. May be repeated",
    ),
    "test-keys": {
      type: "boolean",
      description: "Let the tasks hold keys that open only the test server of api.command",
    },
    image: {
      type: "string",
      default: "node:22-bookworm",
      valueHint: "name",
      description: "The Debian image with the runtimes that apps may use",
    },
    binary: textFlag("file", "A Linux pdesk for the images. Default: this one"),
    port: { type: "string", description: "The sandbox's port in the containers. Default: 8787" },
    json: { type: "boolean", description: "Print the tasks as JSON" },
  },
  repeatable: ["env", "arms", "only"],
  examples: [
    "pdesk export harbor parts-desk --out tasks",
    "pdesk export harbor my-api --arms ship --env ADMIN_KEY --out tasks",
  ],
  async run(args, all) {
    const { scenario, out, image, binary } = args;
    const misuse = misuseOf("export");
    if (args.target.toLowerCase() !== "harbor")
      throw misuse(`pdesk exports to harbor, not to "${args.target}".`);
    if (!out) throw misuse("Missing --out.");
    if (!/^\w[\w./:@-]*$/.test(image)) throw misuse(`--image cannot be "${image}".`);
    const passed = parseList(all("env")) ?? [];
    // What was typed may be a key, so it is not quoted back.
    if (!passed.every((name) => /^[A-Za-z_]\w*$/.test(name)))
      throw misuse("--env takes a name alone. Set its value where you run Harbor.");

    const { signal } = watchForInterrupt();
    const result = await exportToHarbor({
      builtins: BUILTINS,
      ...{ scenario, out, image, binary, passed, signal },
      hasTestKeys: args["test-keys"] === true,
      arms: parseList(all("arms")),
      only: parseList(all("only")),
      port: parseCount("port", args.port, 1024, 65_535),
      timeoutMs: parseMilliseconds(args.timeout),
      now: Date.now,
    }).catch((error: unknown) => {
      throw unlessStopped(error, signal, "export", "Nothing was written.");
    });
    for (const warning of result.warnings) warn(warning);
    if (args.json) printJson(result);
    else print(exportText(result, EXAMPLE_AGENT.builtIn.harbor));
    return EXIT.done;
  },
});
