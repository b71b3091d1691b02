import { diagnosisForTerminal } from "../show/doctor.ts";
import { EXIT } from "../system/error.ts";
import { command } from "./command.ts";
import { diagnose } from "./doctor/diagnose.ts";
import { NEEDS } from "./doctor/needs.ts";
import { watchForInterrupt } from "./interrupt.ts";
import { print, printJson } from "./output.ts";

export default command({
  name: "doctor",
  description:
    "Say what is missing on this machine, and how to get it. Exit 1 if something is broken, or a named check is not ok",
  args: {
    check: {
      type: "positional",
      required: false,
      description: `Any of ${NEEDS.map(({ id }) => id).join(", ")}. Default: all`,
    },
    json: { type: "boolean", description: "Print JSON" },
  },
  variadic: true,
  examples: [
    "pdesk doctor",
    "pdesk doctor browser bubblewrap claude    # in CI: fail unless these are ready",
  ],
  async run(args) {
    const diagnosis = await diagnose(args._, watchForInterrupt().signal);
    if (args.json) printJson(diagnosis);
    else print(diagnosisForTerminal(diagnosis));
    return diagnosis.passed ? EXIT.done : EXIT.failed;
  },
});
