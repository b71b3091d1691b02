import { commandIn } from "./index.ts";

/**
 * A short name for each `--agent`: `claude`, or `cmd-1` and `cmd-2` where there are two of a kind. A command line is
 * left out, since it may hold a key and differ from one shard's machine to the next.
 */
export function agentLabels(agents: readonly string[]): string[] {
  const kinds = agents.map((text) => commandIn(text)?.agent.id ?? text);
  return kinds.map((kind, index) => {
    const place = kinds.slice(0, index + 1).filter((each) => each === kind).length;
    return kinds.indexOf(kind) === kinds.lastIndexOf(kind) ? kind : `${kind}-${place}`;
  });
}
