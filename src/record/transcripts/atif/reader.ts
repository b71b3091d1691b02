import { asObject, asText, type JsonObject } from "../../../system/json.ts";
import { count } from "../../../system/text/plural.ts";
import type { Place } from "../../formats/transcript.ts";
import { signature, totalOf } from "../counts.ts";
import { LastMessages } from "../last-messages.ts";
import { type Format, type Reading, type RowReader, UNNAMED_SUBAGENT } from "../reading.ts";
import { NESTED_DOCUMENTS } from "../rows/row.ts";
import { asNumber, asTime, digest, objectsIn, textOf } from "../values.ts";
import { atifCalls, type Lane } from "./calls.ts";
import { referencesIn, subagentsOf } from "./references.ts";
import { inputOf, type Metered, meteredStep, usageOf } from "./usage.ts";

/** Converters give the user's role to tool results and to notes that the agent's harness adds in a tag. */
const NOT_A_PROMPT = /^\s*(?:$|<\w+[_-](?:context|notification|reminder|instructions)>|# AGENTS\.md)/;

export const atif: Format = {
  name: "atif",
  agent: "an ATIF agent",
  ledger: "atif",
  recognises: ({ value, owner }) =>
    owner ? "step_id" in value && "source" in value : String(value.schema_version).startsWith("ATIF-"),
  reader: atifReader,
};

/** A document, or a subagent's inside it. */
interface Trajectory {
  metered: Metered[];
  /** For each agent, its latest step with each input since its last prompt. Subagents with no id share one. */
  inputs: Map<unknown, Map<string, Metered>>;
  prompts: [string, number | null][];
  messages: LastMessages;
  lanes: Map<unknown, Lane>;
  /** The first reply of a model that has no metrics. */
  unmetered?: Place;
}

/** OpenHands hands in its last message as the argument of a tool. */
function wordsIn(step: JsonObject): string {
  const finish = objectsIn(step.tool_calls).find(({ function_name }) => function_name === "finish");
  return asText(asObject(finish?.arguments).message) ?? textOf(step.message);
}

function atifReader(reading: Reading): RowReader {
  const calls = atifCalls(reading);
  const trajectories = new Map<JsonObject, Trajectory>();

  function trajectoryOf(document: JsonObject): Trajectory {
    const trajectory = trajectories.get(document) ?? {
      metered: [],
      inputs: new Map(),
      prompts: [],
      messages: new LastMessages(),
      lanes: new Map(),
    };
    trajectories.set(document, trajectory);
    return trajectory;
  }

  function step(row: JsonObject, place: Place, document: JsonObject): void {
    const trajectory = trajectoryOf(document);
    const at = asTime(row.timestamp);
    const usage = meteredStep(row, at);
    const counts = usage.stated;
    const key = digest(
      document.session_id,
      document.trajectory_id,
      row.step_id,
      at,
      row.message,
      row.tool_calls,
      counts,
    );
    const extra = asObject(row.extra);
    const subagent = extra.is_sidechain === true ? (extra.agent_id ?? true) : undefined;
    const lane = trajectory.lanes.get(subagent) ?? {
      latest: null,
      notBefore: null,
      unbounded: [],
      polls: [],
      answers: [],
    };
    trajectory.lanes.set(subagent, lane);

    const isPrompt = row.source === "user" && !subagent && !NOT_A_PROMPT.test(textOf(row.message));
    if (isPrompt) trajectory.prompts.push([key, at]);
    if (isPrompt) trajectory.messages.turnEnded();
    else if (row.source === "agent" && !subagent) trajectory.messages.said(wordsIn(row));
    // Time in which a call may still have been running is not spent waiting.
    if (isPrompt && at !== null && lane.unbounded.length > 0) reading.sawWork(at - 1);
    // Some agents stamp a step before its calls run and some after, and some give each call of a turn its own step.
    const sameTurn = totalOf(counts) === 0 && lane.turn !== undefined && row.tool_calls;
    if (isPrompt || (row.source === "agent" && !sameTurn)) {
      calls.bound(lane, at);
      lane.notBefore = asObject(document.agent).name === "claude-code" ? at : lane.latest;
    }
    lane.latest = at ?? lane.latest;

    reading.sawTime(at);
    reading.sawModel(row.model_name);
    reading.links.add(key);
    if (row.source === "agent") reading.sawWork(at);
    if (row.source === "agent" && !row.metrics && row.llm_call_count !== 0) trajectory.unmetered ??= place;
    if (isPrompt) trajectory.inputs.delete(subagent);
    if (totalOf(counts) > 0) {
      const metered: Metered = { ...usage, key };
      const inputs = trajectory.inputs.get(subagent) ?? new Map<string, Metered>();
      metered.twin = inputs.get(inputOf(metered));
      trajectory.inputs.set(subagent, inputs.set(inputOf(metered), metered));
      trajectory.metered.push(metered);
      // What it adds is known only at the document's end.
      reading.setTurn(key, { counts, at });
      lane.turn = key;
    }
    calls.add(row, { ...place, step: asNumber(row.step_id) ?? place.step }, lane, key);
    if (subagent || subagentsOf(row).length > 0) reading.holds.add(UNNAMED_SUBAGENT);
    for (const { trajectory_path, trajectory_id, session_id } of subagentsOf(row)) {
      if (!trajectory_path) reading.spawned.set(String(trajectory_id ?? session_id), place);
    }
  }

  function close(document: JsonObject): void {
    const { metered, lanes, unmetered } = trajectoryOf(document);
    const final = asObject(document.final_metrics);
    const { counts, costUsd, doubtful, ...usage } = usageOf(document, metered);
    const turns = usage.turns.map((turn) => turn.key);
    for (const { key, ...turn } of usage.turns) reading.setTurn(key, turn);
    if (doubtful > 0) {
      reading.notes.add(
        `The input of ${count(doubtful, "step")} equals an earlier step's. If one request was written as several steps, the tokens are too high.`,
      );
    }
    const key = digest(signature(counts), turns.at(-1) ?? document.trajectory_id);
    for (const lane of lanes.values()) calls.bound(lane, null);
    if (unmetered && turns.length > 0 && !final.total_prompt_tokens)
      reading.lacksUsage(unmetered, "this step has no metrics");
    // Some agents' final figures include their subagents and the part before a continuation.
    reading.state({
      key,
      counts,
      turns,
      costUsd,
      mayInclude: true,
    });
    const id = asText(document.trajectory_id ?? document.session_id);
    if (id) reading.holds.add(id);
    reading.sawModel(asObject(document.agent).model_name);
    for (const nested of objectsIn(document[NESTED_DOCUMENTS])) {
      reading.holds.add(UNNAMED_SUBAGENT);
      close(nested);
    }
  }

  return {
    row({ value, place, owner }) {
      if (value.is_copied_context === true) return;
      for (const path of referencesIn(value)) reading.references.set(path, place);
      if (owner) step(value, place, owner);
      else if ("steps" in value) {
        const agent = asObject(value.agent);
        reading.about.agent = asText(agent.name) ?? reading.about.agent;
        reading.about.version = asText(agent.version) ?? null;
        reading.session = asText(value.session_id) ?? null;
        for (const prompt of trajectoryOf(value).prompts) reading.sawPrompt(...prompt);
        reading.messages = trajectoryOf(value).messages;
        close(value);
      }
    },
    end: calls.end,
  };
}
