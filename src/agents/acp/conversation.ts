import {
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
import { version } from "../../../package.json";
import { asObject, type JsonObject } from "../../formats/json.ts";
import { objectsIn } from "../../transcripts/values.ts";
import type { Setting } from "../driver.ts";
import { mcpServersOf } from "../mcp-servers.ts";
import { CLAUDE_WEB_TOOLS } from "../own-web-tools.ts";

/** For Claude's adapter. Others ignore it. */
function claudeOptions({ searchMcpUrl }: Setting): JsonObject {
  return {
    // Retries and the state of MCP connections are shown only on request.
    emitRawSDKMessages: ["init", "api_retry"].map((subtype) => ({ type: "system", subtype })),
    // Each of these would be a request that serves an editor's window, and is missing from the usage.
    options: {
      title: "Task",
      promptSuggestions: false,
      agentProgressSummaries: false,
      ...(searchMcpUrl && { disallowedTools: CLAUDE_WEB_TOOLS }),
    },
  };
}

/** One prompt in a new session, to its reply. `model` is chosen where the agent offers a choice. */
export function converse(stream: Stream, setting: Setting, model: string | undefined): Promise<JsonObject> {
  return client({ name: "pdesk" })
    .onRequest(methods.client.session.requestPermission, ({ params }) => grant(params))
    .connectWith(stream, async (agent) => {
      const session = await openSession(agent, setting);
      await chooseMode(agent, session);
      if (model !== undefined) await chooseModel(agent, session, model);
      const prompt = [{ type: "text" as const, text: setting.prompt }];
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

async function openSession(agent: ClientContext, setting: Setting): Promise<NewSessionResponse> {
  const { authMethods = [] } = await agent.request(methods.agent.initialize, {
    protocolVersion: PROTOCOL_VERSION,
    clientCapabilities: {},
    clientInfo: { name: "pdesk", version },
  });
  const request: NewSessionRequest = {
    cwd: setting.workspace,
    mcpServers: mcpServersOf(setting).map((server) => ({ type: "http", ...server, headers: [] })),
    _meta: { claudeCode: claudeOptions(setting) },
  };
  try {
    return await agent.request(methods.agent.session.new, request);
  } catch (error) {
    // Any other method would open a browser.
    const byKey = authMethods.find(({ id }) => /api.?key/i.test(id));
    if (!byKey || !(error instanceof RequestError) || error.code !== RequestError.authRequired().code)
      throw error;
    await agent.request(methods.agent.authenticate, { methodId: byKey.id });
    return agent.request(methods.agent.session.new, request);
  }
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
