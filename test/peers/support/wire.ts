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
  call: ({ shell, server = "docs", mcp, input, script }) =>
    script
      ? { name: "exec", script }
      : mcp
        ? { namespace: `mcp__${server}`, name: mcp, input }
        : { name: "exec_command", input: { cmd: shell, yield_time_ms: 30_000 } },
  stream({ text, call }, used, id) {
    const item = call
      ? {
          type: call.script ? "custom_tool_call" : "function_call",
          input: call.script,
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
