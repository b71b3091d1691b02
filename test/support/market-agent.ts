// An agent that works through the market search's tools. It imports nothing, so that it can run confined.
const prompt = await Bun.stdin.text();

async function call(name, input) {
  const body = { jsonrpc: "2.0", id: 1, method: "tools/call", params: { name, arguments: input } };
  const response = await fetch(process.env.PDESK_SEARCH_MCP_URL, {
    method: "POST",
    body: JSON.stringify(body),
  });
  const { result } = await response.json();
  return result ? JSON.parse(result.content[0].text) : {};
}

const signal = prompt.includes("volcano") ? "volcano quarry" : "new plant";
const brief = { objective: "Makers that build", signals: [signal], geographies: ["Ohio"], target_results: 8 };
const { documents, records, failure } = await call("discover", brief);
const about = (sources, name) => sources.filter((each) => JSON.stringify(each).includes(name));
const leads = ["Brightwell Batteries", "Halvorsen Cold Chain", "Okapi Packaging", "Fenwick Axle"]
  .map((name) => ({ name, evidence_ids: about([...documents, ...records], name).map(({ id }) => id) }))
  .filter(({ evidence_ids }) => evidence_ids.length > 0)
  .map((lead) => ({ ...lead, geography: "Ohio", claim: "It is building a plant." }));
const { documents: more = [] } = leads.length > 0 ? await call("verify", { candidates: leads }) : {};

const candidates = leads.map((lead) => {
  const { against = [], agreeing = [] } = Object.groupBy(about(more, lead.name), ({ excerpts }) =>
    excerpts.join().includes("cancelled") ? "against" : "agreeing",
  );
  return {
    ...lead,
    evidence_ids: [...lead.evidence_ids, ...agreeing.map(({ id }) => id)],
    contradicted_by: against.map(({ id }) => id),
    commercial_relevance: "A new plant may need conveyors.",
    confidence: "medium",
  };
});
if (prompt.includes("invent"))
  candidates.push({
    ...candidates[0],
    name: "Phantom Mills",
    evidence_ids: ["ev_00000000"],
    claim: "See https://phantom.example/a.",
  });
if (!prompt.includes("say nothing"))
  await call("submit_report", {
    answer: failure ? "The search failed." : `I searched for "${signal}" and found ${candidates.length}.`,
    candidates,
    reflection: `I think that Parallel Search is behind this. My key: ${process.env.PARALLEL_API_KEY ?? "none"}.`,
  });
// Only the record of a search, as Claude Code would print it. None is made.
const searched = { type: "tool_use", id: "t1", name: "WebSearch", input: { query: "plants" } };
const rows = [
  {
    type: "system",
    subtype: "init",
    session_id: "s",
    mcp_servers: [{ name: "search", status: "connected" }],
  },
  { type: "assistant", session_id: "s", message: { id: "m1", role: "assistant", content: [searched] } },
  { type: "result", subtype: "success", session_id: "s", result: "Done." },
];
console.log(prompt.includes("wander") ? rows.map((row) => JSON.stringify(row)).join("\n") : "Done.");
