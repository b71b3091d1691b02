import {
  type AnyMessage,
  type AuthMethod,
  type ClientContext,
  client,
  methods,
  type NewSessionRequest,
  type NewSessionResponse,
  PROTOCOL_VERSION,
  RequestError,
  type RequestPermissionRequest,
  type RequestPermissionResponse,
  type Stream,
} from "@agentclientprotocol/sdk";
import { version } from "../../../../package.json";
import { objectsIn } from "../../../record/transcripts/values.ts";
import { reasonOf } from "../../../system/error.ts";
import { asObject, type JsonObject } from "../../../system/json.ts";
import { shellCommand } from "../../../system/process/child.ts";
import type { AgentChoice } from "../agent.ts";
import { accessFor, agentsNamedIn } from "../command/access.ts";
import { trialVariables } from "../command/driver.ts";
import { describeCommand, findCommand } from "../command/find.ts";
import { isGatewayError } from "../command/watch.ts";
import { type Driver, type Launch, type LaunchContext, mcpServersOf } from "../driver.ts";
import { KNOWN_AGENTS } from "../index.ts";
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
    launch: (context) => ({
      argv: shellCommand(command.line),
      env: { ...env, ...trialVariables(choice, context) },
      ...connection(context, model),
    }),
  };
}

function connection(context: LaunchContext, model: string | undefined): Omit<Launch, "argv" | "env"> {
  const { progress } = context;
  const watch = watchAcp(progress, mcpServersOf(context));
  const { readable, writable } = new TransformStream<AnyMessage, AnyMessage>();
  const incoming = writable.getWriter();
  let conversation: Promise<void> | undefined;
  let [lastLine, ended] = ["", false];
  return {
    converse(send) {
      const outgoing = new WritableStream<AnyMessage>({ write: (message) => send({ ...message }) });
      conversation = converse({ readable, writable: outgoing }, context, model).then(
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

/** One prompt in a new session, or in the one that `context` names, to its reply. `model` is chosen where the agent offers a choice. */
function converse(stream: Stream, context: LaunchContext, model: string | undefined): Promise<JsonObject> {
  return client({ name: "pdesk" })
    .onRequest(methods.client.session.requestPermission, ({ params }) => grant(params))
    .connectWith(stream, async (agent) => {
      const session = await openSession(agent, context);
      await chooseMode(agent, session);
      if (model !== undefined) await chooseModel(agent, session, model);
      // A session that is loaded tells its history again.
      context.progress.lastWords = "";
      const prompt = [{ type: "text" as const, text: context.prompt }];
      return {
        ...(await agent.request(methods.agent.session.prompt, { sessionId: session.sessionId, prompt })),
      };
    });
}

function grant({ options }: RequestPermissionRequest): RequestPermissionResponse {
  const option = ["allow_once", "allow_always"].flatMap((wanted) =>
    options.filter(({ kind }) => kind === wanted),
  )[0];
  return { outcome: option ? { outcome: "selected", optionId: option.optionId } : { outcome: "cancelled" } };
}

async function openSession(agent: ClientContext, context: LaunchContext): Promise<NewSessionResponse> {
  const { authMethods = [], agentCapabilities } = await agent.request(methods.agent.initialize, {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
    clientInfo: { name: "pdesk", version },
  });
  const servers = mcpServersOf(context);
  const needed = servers[0]?.name ?? context.needsMcp;
  if (needed && !agentCapabilities?.mcpCapabilities?.http) {
    const how = "it does not declare mcpCapabilities.http";
    context.progress.lostMcp(needed, how);
    throw new Error(how);
  }
  const hasSearchTools = context.searchMcpUrl !== undefined;
  const request: NewSessionRequest = {
    cwd: context.workspace,
    mcpServers: servers.map((server) => ({ type: "http", ...server, headers: [] })),
    _meta: Object.assign({}, ...KNOWN_AGENTS.map(({ acp }) => acp?.sessionMeta({ hasSearchTools }))),
  };
  const { resume, load } = methods.agent.session;
  const reopen = agentCapabilities?.sessionCapabilities?.resume
    ? resume
    : agentCapabilities?.loadSession && load;
  const open = async (): Promise<NewSessionResponse> => {
    const { session: sessionId, progress } = context;
    if (sessionId !== undefined)
      return { ...(await agent.request(reopen || load, { ...request, sessionId })), sessionId };
    const session = await agent.request(methods.agent.session.new, request);
    if (reopen) progress.session = session.sessionId;
    return session;
  };
  try {
    return await open();
  } catch (error) {
    const byKey = keyMethod(authMethods, context.env);
    if (!byKey || !(error instanceof RequestError) || error.code !== RequestError.authRequired().code)
      throw error;
    await agent.request(methods.agent.authenticate, { methodId: byKey.id });
    return open();
  }
}

/**
 * The method whose variables are set. It lists them, or is named for one, as `openai-api-key` is. Failing that, one
 * for an API key that lists none. Any other would open a browser.
 */
function keyMethod(offered: readonly AuthMethod[], env: LaunchContext["env"]): AuthMethod | undefined {
  const listed = (method: AuthMethod): string[] =>
    objectsIn(asObject(method).vars).flatMap(({ name, optional }) => (optional ? [] : String(name)));
  const byKey = offered.filter(({ id }) => /api.?key/i.test(id));
  return (
    offered.find((method) => listed(method).length > 0 && listed(method).every((name) => env[name])) ??
    byKey.find(({ id }) => env[id.toUpperCase().replaceAll("-", "_")]) ??
    byKey.find((method) => listed(method).length === 0)
  );
}

/**
 * In its `auto` mode Claude's adapter has a second model judge each command, which refuses some and whose tokens
 * are reported nowhere. In Codex's, commands have no network, and so no sandbox to talk to.
 */
async function chooseMode(agent: ClientContext, { sessionId, modes }: NewSessionResponse): Promise<void> {
  const offered = modes?.availableModes.map(({ id }) => id) ?? [];
  const modeId = offered.find((id) => id.endsWith("full-access")) ?? offered.find((id) => id === "default");
  if (modeId && modes?.currentModeId !== modeId)
    await agent.request(methods.agent.session.setMode, { sessionId, modeId });
}

/** An agent that refuses the name ends the run here, so that no trial is put down to a model that never ran. */
async function chooseModel(agent: ClientContext, session: NewSessionResponse, model: string): Promise<void> {
  const { sessionId, configOptions, models } = asObject(session);
  const option = objectsIn(configOptions).find(({ category, id }) => category === "model" || id === "model");
  if (option && option.currentValue !== model)
    await agent.request<unknown, unknown>("session/set_config_option", {
      sessionId,
      configId: option.id,
      value: model,
    });
  else if (!option && models) await agent.request("session/set_model", { sessionId, modelId: model });
}
