import { BUILTINS } from "../builtin/index.ts";
import { EXIT, usageError } from "../system/error.ts";
import { tell } from "../system/log.ts";
import { command } from "./command.ts";
import { untilStopped, watchForInterrupt } from "./interrupt.ts";
import { printJson } from "./output.ts";

export default command({
  name: "harbor",
  description: "What the scripts of an exported task run: the sidecar's sandbox, or the verifier",
  args: {
    step: { type: "positional", required: true, description: "serve or grade" },
    task: { type: "positional", required: true, description: "The task's pdesk-task.json" },
    root: {
      type: "string",
      default: "/",
      valueHint: "dir",
      description: "The folder that stands for the container",
    },
  },
  examples: ["pdesk harbor serve /opt/pdesk/pdesk-task.json", "pdesk harbor grade /tests/pdesk-task.json"],
  async run({ step, task, root }) {
    if (step !== "serve" && step !== "grade")
      throw usageError("usage", `There is no step "${step}".`, "To write tasks, use `pdesk export harbor`.");
    const interrupt = watchForInterrupt();
    const request = {
      builtins: BUILTINS,
      file: task,
      root,
      signal: interrupt.signal,
      now: Date.now,
    };
    if (step === "serve") {
      await using sandbox = await (await import("../run/harbor/sidecar.ts")).startSidecar(request);
      tell(`Serving ${sandbox.url}`);
      await untilStopped(interrupt, sandbox);
      sandbox.endBuild("harbor");
      return EXIT.done;
    }
    const grade = await (await import("../run/harbor/verifier.ts")).verify(request);
    printJson(grade);
    return { pass: EXIT.done, fail: EXIT.failed, undetermined: EXIT.environment, void: EXIT.environment }[
      grade.status
    ];
  },
});
