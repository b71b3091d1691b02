// The least that speaks ACP. It asks leave to write, and writes down what it was told.
const { writeFileSync } = require("node:fs");

const send = (message) => console.log(JSON.stringify({ jsonrpc: "2.0", ...message }));
const say = (text) =>
  send({
    method: "session/update",
    params: {
      sessionId: "s",
      update: { sessionUpdate: "agent_message_chunk", content: { type: "text", text } },
    },
  });
const told = {};
let prompt;

const METHODS = {
  initialize: () => ({
    result: {
      protocolVersion: 1,
      agentCapabilities: {
        mcpCapabilities: { http: !process.env.NO_MCP },
        loadSession: Boolean(process.env.LOADS),
      },
      authMethods: JSON.parse(process.env.METHODS ?? "null") ?? [
        { id: "browser", name: "Browser" },
        { id: "api-key", name: "Key" },
      ],
    },
  }),
  authenticate({ methodId }) {
    told.login = methodId;
    return { result: {} };
  },
  "session/new"() {
    if (!told.login) return { error: { code: -32000, message: "Authentication required" } };
    const options = ["small", "large"].map((value) => ({ value, name: value }));
    return {
      result: {
        sessionId: "s",
        configOptions: [
          { id: "m", name: "Model", category: "model", type: "select", currentValue: "small", options },
        ],
      },
    };
  },
  "session/load"({ sessionId }) {
    if (!told.login) return { error: { code: -32000, message: "Authentication required" } };
    told.loaded = sessionId;
    say("What it said before.");
    return { result: {} };
  },
  "session/set_config_option"({ value }) {
    told.model = value;
    return value === "large"
      ? { result: { configOptions: [] } }
      : { error: { code: -32602, message: `Unknown value ${value}` } };
  },
  "session/prompt"(params, id) {
    prompt = { id, text: params.prompt[0].text };
    const options = ["reject_once", "allow_once"].map((kind) => ({ kind, optionId: kind, name: kind }));
    send({
      id: "leave",
      method: "session/request_permission",
      params: { sessionId: "s", toolCall: { toolCallId: "t", kind: "edit", status: "completed" }, options },
    });
  },
};

function work({ outcome }) {
  if (outcome.optionId === "allow_once") writeFileSync("made", JSON.stringify(told));
  for (const text of told.loaded ? ["Loaded ", told.loaded] : ["Made.\nRESULT", ": done"]) say(text);
  if (prompt.text.includes("crashing")) process.exit(1);
  send({
    id: prompt.id,
    result: { stopReason: "end_turn", usage: { inputTokens: 70, outputTokens: 7, totalTokens: 77 } },
  });
  if (prompt.text.includes("lingering")) setInterval(() => {}, 1000);
  else process.exit(0);
}

console.log("A banner that is no JSON");
require("node:readline")
  .createInterface({ input: process.stdin })
  .on("line", (line) => {
    const { id, method, params, result } = JSON.parse(line);
    const reply = id === "leave" ? work(result) : METHODS[method](params, id);
    if (reply) send({ id, ...reply });
  });
