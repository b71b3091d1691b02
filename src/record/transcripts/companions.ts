import { basename, dirname, join, parse } from "node:path";
import { asObject, asText } from "../../system/json.ts";
import { claudeSession } from "./claude/reader.ts";
import { codexRollout, spawnerOf } from "./codex/rollout.ts";
import { filesIn, transcriptsAmong } from "./folder.ts";
import { geminiSession } from "./gemini/session.ts";
import type { Source } from "./recognise.ts";

/** Finds the files in which an agent keeps a session's subagents. Each folder is looked through once. */
export function companionFinder(): (source: Source) => Source[] {
  const looked = new Map<string, Source[]>();

  function look(folder: string, deep: boolean, names: RegExp): Source[] {
    return looked.getOrInsertComputed(`${names} ${deep} ${folder}`, () =>
      transcriptsAmong(filesIn(folder, deep).filter((file) => names.test(basename(file)))),
    );
  }

  return ({ file, format, first }) => {
    const folder = dirname(file);
    const meta = asObject(first.value.payload);
    const session = asText(first.value.sessionId ?? first.owner?.sessionId ?? meta.id);
    // The id becomes part of a path.
    if (!session || !/^\w[\w.-]*$/.test(session)) return [];
    if (format === geminiSession) return look(join(folder, session), true, /\.jsonl?$/);
    if (format === codexRollout) {
      const rollouts = look(folder, false, /^rollout-.*\.jsonl$/);
      return rollouts.filter((other) => spawnerOf(asObject(other.first.value.payload)) === session);
    }
    if (format !== claudeSession || first.value.isSidechain === true) return [];
    const siblings = look(folder, false, /^agent-.*\.jsonl$/);
    return [
      ...siblings.filter((other) => other.first.value.sessionId === session),
      ...[session, parse(file).name].flatMap((name) =>
        look(join(folder, name, "subagents"), true, /\.jsonl$/),
      ),
    ];
  };
}
