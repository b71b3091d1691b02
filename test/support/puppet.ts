import { readFileSync } from "node:fs";
import { join } from "node:path";
import { localServer } from "./webhooks.ts";

/**
 * An agent whose strings the test holds: it posts its prompt here and runs the shell script that it gets back.
 * `scriptFor` is given `{ prompt, cwd, variant }`, the last being its variable VARIANT, and how many came before.
 */
export function puppet(scriptFor) {
  const heard = [];
  const server = localServer(async (request) => {
    const call = {
      prompt: await request.text(),
      cwd: request.headers.get("cwd"),
      variant: request.headers.get("variant"),
    };
    return new Response(await scriptFor(call, heard.push(call) - 1));
  });
  return {
    ...server,
    heard,
    flag: [
      "--agent",
      `cmd:curl -s -H "cwd: $PWD" -H "variant: $VARIANT" --data-binary @- ${server.url} | sh`,
      ...["--allow", server.url],
    ],
  };
}

/** A script's last lines, which print a transcript that states these tokens. */
export function spending(tokens) {
  const session_id = crypto.randomUUID();
  const result = {
    type: "result",
    subtype: "success",
    is_error: false,
    session_id,
    duration_ms: 5,
    modelUsage: {
      m: { inputTokens: tokens, outputTokens: 0, cacheReadInputTokens: 0, cacheCreationInputTokens: 0 },
    },
  };
  return `\necho '${JSON.stringify({ type: "system", subtype: "init", session_id })}'\necho '${JSON.stringify(result)}'`;
}

export function attemptsIn(cwd, out = "out") {
  return readFileSync(join(cwd, out, "attempts.jsonl"), "utf8")
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
}

/** A confined agent cannot see the test's folders, so the files travel in its script. */
export const unpacking = (app) =>
  `echo ${Bun.spawnSync(["tar", "-czC", app, "."]).stdout.toString("base64")} | base64 -d | tar -xz`;
