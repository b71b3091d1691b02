import { verifySeals } from "../record/seals/verify.ts";
import { verifyReport } from "../show/verify.ts";
import { EXIT } from "../system/error.ts";
import { command, textFlag } from "./command.ts";
import { print, printJson } from "./output.ts";

export default command({
  name: "verify",
  description:
    "Check that sealed submissions, check results, discovery records and live runs are as they were when sealed",
  args: {
    path: {
      type: "positional",
      required: true,
      description: "A trial's log, the folder that `check` printed, one sealed folder, or a folder of trials",
    },
    key: textFlag("file", "The signer's public key, as PEM or JWK; may be repeated. Default: your own"),
    json: { type: "boolean", description: "Print the result as JSON" },
  },
  repeatable: ["key"],
  examples: ["pdesk verify html-only.log", "pdesk verify my-app.checks --key public-key.pem"],
  async run(args, all) {
    const result = await verifySeals(args.path, all("key"));
    if (args.json) printJson(result);
    else print(verifyReport(result));
    return result.verified ? EXIT.done : EXIT.failed;
  },
});
