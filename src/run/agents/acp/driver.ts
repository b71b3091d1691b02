import { type AnyMessage, RequestError } from "@agentclientprotocol/sdk";
import { reasonOf } from "../../../system/error.ts";
import { shellCommand } from "../../../system/process/child.ts";
import type { AgentChoice } from "../agent.ts";
import { accessFor, agentsNamedIn } from "../command/access.ts";
import { trialVariables } from "../command/driver.ts";
import { describeCommand, findCommand } from "../command/find.ts";
import { isGatewayError } from "../command/watch.ts";
import type { Driver, Launch, Setting } from "../driver.ts";
import { mcpServersOf } from "../mcp-servers.ts";
import { converse } from "./conversation.ts";
import { watchAcp } from "./watch.ts";

export function acpDriver(line: string, choice: AgentChoice): Driver {
  const command = findCommand(line, choice, true);
  const adapters = agentsNamedIn(line).flatMap(({ acp }) => acp ?? []);
  const env = Object.assign({}, ...adapters.map((adapter) => adapter.env));
  const model = adapters.some(({ takesModelFromVariable }) => takesModelFromVariable)
    ? undefined
    : choice.model;
  return {
    ...accessFor(line, "toAcp"),
    name: "The ACP agent",
    about: { name: "acp", ...describeCommand(line, command), settings: { env } },
    connectsToMcp: true,
    readable: command.readable,
    named: command.named,
    launch: (setting) => ({
      argv: shellCommand(command.line),
      env: { ...env, ...trialVariables(choice, setting) },
      ...connection(setting, model),
    }),
  };
}

function connection(setting: Setting, model: string | undefined): Omit<Launch, "argv" | "env"> {
  const { progress } = setting;
  const watch = watchAcp(progress, mcpServersOf(setting));
  const { readable, writable } = new TransformStream<AnyMessage, AnyMessage>();
  const incoming = writable.getWriter();
  let conversation: Promise<void> | undefined;
  let [lastLine, ended] = ["", false];
  return {
    converse(send) {
      const outgoing = new WritableStream<AnyMessage>({ write: (message) => send({ ...message }) });
      conversation = converse({ readable, writable: outgoing }, setting, model).then(
        watch.replied,
        (error: unknown) => {
          if (error instanceof RequestError)
            watch.failed({ code: error.code, message: error.message, data: error.data });
          else if (!ended) progress.finished({ text: reasonOf(error) });
        },
      );
      return conversation;
    },
    onRow(row) {
      if (row.jsonrpc !== "2.0") return;
      lastLine = "";
      // The library would print a complaint about each kind of update that is newer than it.
      if (!("id" in row)) watch.notified(row);
      else incoming.write(row as AnyMessage).catch(() => {});
    },
    onText(line) {
      lastLine = line;
    },
    async onEnd(exitCode) {
      // A reply that came just before the exit is still on its way through the library.
      await Bun.sleep(0);
      ended = true;
      incoming.close().catch(() => {});
      await conversation;
      if (!progress.result && exitCode && isGatewayError(lastLine)) progress.finished({ text: lastLine });
    },
  };
}
