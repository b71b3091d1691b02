import { parseReceiverUrl } from "../serve/webhooks/post.ts";
import { buildProbes } from "../serve/webhooks/probe/build.ts";
import { parseHeaders, readPayload } from "../serve/webhooks/probe/inputs.ts";
import { judgeProbes } from "../serve/webhooks/probe/judge.ts";
import { sendProbes } from "../serve/webhooks/probe/send.ts";
import { probeReport } from "../show/probe.ts";
import { EXIT } from "../system/error.ts";
import { command, textFlag } from "./command.ts";
import { print, printJson } from "./output.ts";
import { SIGNING_FLAGS, schemeFrom, secretFrom } from "./signing-flags.ts";

const EXIT_OF = { pass: EXIT.done, fail: EXIT.failed, undetermined: EXIT.environment };

export default command({
  name: "probe",
  description: "Test a webhook receiver with genuine and bad deliveries",
  args: {
    url: { type: "positional", required: true, description: "The receiver's URL" },
    ...SIGNING_FLAGS,
    payload: textFlag("file", "A sample event to send, as a JSON object"),
    header: textFlag("name: value", "Send this header too; may be repeated"),
    json: { type: "boolean", description: "Print the result as JSON" },
  },
  repeatable: ["header"],
  examples: [
    'pdesk probe http://localhost:3000/webhooks --secret "$SECRET"',
    'pdesk probe localhost:3000/hooks --scheme github --payload push.json --header "x-github-event: push"',
  ],
  async run(args, all) {
    const url = parseReceiverUrl(args.url);
    const scheme = schemeFrom(args);
    const secret = secretFrom(args, scheme);
    const headers = parseHeaders(all("header"));
    const event = args.payload === undefined ? undefined : await readPayload(args.payload);

    const probes = buildProbes({ scheme, secret, headers, payload: event && (() => event), now: Date.now() });
    const verdict = judgeProbes(await sendProbes(url, probes));
    if (args.json)
      printJson({ format: 1, scheme: scheme.name, passed: verdict.status === "pass", ...verdict });
    else print(probeReport(verdict));
    return EXIT_OF[verdict.status];
  },
});
