/** The streaming formats. A reply is `{ text }` or `{ call }`, and `used` is what it reports as spent. */

function events(list) {
  const body = list.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join("");
  return new Response(body, { headers: { "content-type": "text/event-stream" } });
}

export const MESSAGES = {
  callsSoFar: ({ messages }) =>
    messages.flatMap(({ content }) => content).filter(({ type }) => type === "tool_use").length,
  call: ({ shell, server = "docs", mcp, tool, input, delegate }) => {
    if (tool) return { name: tool, input };
    if (delegate)
      return {
        name: "Agent",
        input: { description: "part", prompt: delegate, subagent_type: "general-purpose", ...input },
      };
    return mcp
      ? { name: `mcp__${server}__${mcp}`, input }
      : { name: "Bash", input: { command: shell, ...input } };
  },
  stream({ text, call }, used, id, model = "scripted", send = events) {
    const usage = {
      input_tokens: used.input,
      cache_creation_input_tokens: 0,
      cache_read_input_tokens: used.cached,
      output_tokens: 1,
    };
    const [block, delta] = call
      ? [
          { type: "tool_use", id: `toolu_${id}`, name: call.name, input: {} },
          { type: "input_json_delta", partial_json: JSON.stringify(call.input) },
        ]
      : [
          { type: "text", text: "" },
          { type: "text_delta", text },
        ];
    return send([
      {
        type: "message_start",
        message: { id: `msg_${id}`, type: "message", role: "assistant", model, content: [], usage },
      },
      { type: "content_block_start", index: 0, content_block: block },
      { type: "content_block_delta", index: 0, delta },
      { type: "content_block_stop", index: 0 },
      {
        type: "message_delta",
        delta: { stop_reason: call ? "tool_use" : "end_turn" },
        usage: { output_tokens: used.output },
      },
      { type: "message_stop" },
    ]);
  },
};

/** Bedrock sends the same events, each in a binary frame of AWS's event stream. */
export const BEDROCK = {
  ...MESSAGES,
  stream: (reply, used, id, model) =>
    MESSAGES.stream(
      reply,
      used,
      id,
      model,
      (list) =>
        new Response(Buffer.concat(list.map(frame)), {
          headers: { "content-type": "application/vnd.amazon.eventstream" },
        }),
    ),
};

function frame(event) {
  const word = (number) => Buffer.from(new Uint32Array([number]).buffer).swap32();
  const summed = (...parts) => Buffer.concat([...parts, word(Bun.hash.crc32(Buffer.concat(parts)))]);
  const headers = Buffer.from(
    Object.entries({ ":event-type": "chunk", ":content-type": "application/json", ":message-type": "event" })
      .map(
        ([name, value]) =>
          `${String.fromCharCode(name.length)}${name}${String.fromCharCode(7, 0, value.length)}${value}`,
      )
      .join(""),
  );
  const body = Buffer.from(JSON.stringify({ bytes: Buffer.from(JSON.stringify(event)).toString("base64") }));
  return summed(summed(word(16 + headers.length + body.length), word(headers.length)), headers, body);
}

export const RESPONSES = {
  callsSoFar: ({ input }) => input.filter(({ type }) => /^(function|custom_tool)_call$/.test(type)).length,
  call({ shell, server = "docs", mcp, tool, input, script }, body) {
    if (script) return { script };
    const call = mcp
      ? { namespace: `mcp__${server}`, name: mcp, input }
      : { name: tool ?? "exec_command", input: input ?? { cmd: shell, yield_time_ms: 30_000 } };
    if (!body.input.some(({ type }) => type === "additional_tools")) return call;
    // Codex's default model has one tool, which runs a script that calls the others.
    const name = mcp ? `${call.namespace}__${mcp}` : call.name;
    return { script: `text(await tools.${name}(${JSON.stringify(call.input)}));` };
  },
  stream({ text, call }, used, id) {
    const item = call?.script
      ? { type: "custom_tool_call", call_id: `call_${id}`, name: "exec", input: call.script }
      : call
        ? {
            type: "function_call",
            call_id: `call_${id}`,
            name: call.name,
            namespace: call.namespace,
            arguments: JSON.stringify(call.input),
          }
        : { type: "message", role: "assistant", id: `msg_${id}`, content: [{ type: "output_text", text }] };
    const usage = {
      input_tokens: used.input + used.cached,
      input_tokens_details: { cached_tokens: used.cached },
      output_tokens: used.output,
      total_tokens: used.input + used.cached + used.output,
    };
    return events([
      { type: "response.created", response: { id: `resp_${id}` } },
      { type: "response.output_item.done", item },
      { type: "response.completed", response: { id: `resp_${id}`, usage } },
    ]);
  },
};

/** Unnamed events, as Gemini's API and Chat Completions send them. */
function chunks(list, end = "") {
  const body = list.map((chunk) => `data: ${JSON.stringify(chunk)}\n\n`).join("") + end;
  return new Response(body, { headers: { "content-type": "text/event-stream" } });
}

function geminiReply({ text, call }, used, id, model) {
  const part = call ? { functionCall: { id: `call_${id}`, name: call.name, args: call.input } } : { text };
  return {
    candidates: [{ content: { role: "model", parts: [part] }, finishReason: "STOP" }],
    modelVersion: model,
    usageMetadata: {
      promptTokenCount: used.input + used.cached,
      cachedContentTokenCount: used.cached,
      candidatesTokenCount: used.output - 10,
      thoughtsTokenCount: 10,
      totalTokenCount: used.input + used.cached + used.output,
    },
  };
}

export const GEMINI = {
  callsSoFar: ({ contents }) =>
    contents.flatMap(({ parts }) => parts).filter((part) => part.functionCall).length,
  call: ({ shell, server = "docs", mcp, tool, input }) => ({
    name: tool ?? (mcp ? `mcp_${server}_${mcp}` : "run_shell_command"),
    input: shell ? { command: shell, ...input } : input,
  }),
  stream: (...reply) => chunks([geminiReply(...reply)]),
};

/** For Gemini CLI's side jobs, such as choosing a model. */
export const GEMINI_WHOLE = { ...GEMINI, stream: (...reply) => Response.json(geminiReply(...reply)) };

/** opencode and Copilot CLI name their tools alike, whichever API carries them. */
export function callAmong({ tools = [] }, { shell, server = "docs", mcp, input }) {
  const names = tools.map((each) => each.function?.name ?? each.name);
  if (shell && names.includes("bash"))
    return { name: "bash", input: { command: shell, description: "A step", ...input } };
  const name = [`${server}_${mcp}`, `${server}-${mcp}`].find((each) => names.includes(each));
  return name && { name, input };
}

export const CHAT = {
  callsSoFar: ({ messages }) => messages.flatMap(({ tool_calls = [] }) => tool_calls).length,
  call: ({ tool, input }) => ({ name: tool, input }),
  stream({ text, call }, used, id, model) {
    const asked = call && { name: call.name, arguments: JSON.stringify(call.input) };
    const delta = call
      ? { tool_calls: [{ index: 0, id: `call_${id}`, type: "function", function: asked }] }
      : { content: text };
    const usage = {
      prompt_tokens: used.input + used.cached,
      prompt_tokens_details: { cached_tokens: used.cached },
      completion_tokens: used.output,
      completion_tokens_details: { reasoning_tokens: 10 },
      total_tokens: used.input + used.cached + used.output,
    };
    const head = { id: `chat_${id}`, object: "chat.completion.chunk", created: 1, model };
    return chunks(
      [
        { ...head, choices: [{ index: 0, delta: { role: "assistant", ...delta }, finish_reason: null }] },
        { ...head, choices: [{ index: 0, delta: {}, finish_reason: call ? "tool_calls" : "stop" }], usage },
      ],
      "data: [DONE]\n\n",
    );
  },
};
