import type { DocsText } from "../record/formats/docs-text.ts";
import {
  INSTALLED_SURFACES,
  INSTRUCTIONS_PAGE,
  isInstalledPage,
  SKILL_FILE,
  skillOfPage,
} from "../record/formats/installed.ts";
import type { InstalledUse } from "../record/formats/score.ts";
import type { ToolCall, Transcript } from "../record/formats/transcript.ts";
import type { TrialReader } from "../record/trial-reader.ts";
import { asObject, parseJson } from "../system/json.ts";

const MOST_PHRASES = 20;
const SHORTEST_PHRASE = 12;
const LONGEST_PHRASE = 120;

/** Whether the text of an installed file reached the model. */
export interface InstalledPage {
  page: string;
  /** Null where the transcript cannot show it. */
  loaded: boolean | null;
  /** When the call that loaded it began. */
  at: number | null;
}

export interface InstalledWatch {
  /** Is shown each call of the transcript, in order. */
  note(call: ToolCall): void;
  pages(transcript: Transcript<unknown> | undefined, reader: TrialReader): Promise<InstalledPage[]>;
}

/** Follows what became of the files that an arm installed. `texts` are all the docs that the trial was given. */
export function watchInstalled(texts: readonly DocsText[]): InstalledWatch {
  const files = texts.flatMap((text) =>
    text.pages.filter(isInstalledPage).map((page) => ({ page, text, phrases: phrasesOf(text) })),
  );
  const loadedAt = new Map<string, number | null>();

  async function inPrompt(
    { text, phrases }: (typeof files)[number],
    reader: TrialReader,
  ): Promise<true | null> {
    const own = phrases.filter(
      (phrase) => !texts.some((other) => other !== text && other.text.includes(phrase)),
    );
    // Some agents leave their prompt out of their records, so a text that is not there may still have been sent.
    return own.length > 0 && (await reader.phrasesInTranscript(own)) >= own.length / 2 ? true : null;
  }

  return {
    note(call) {
      for (const { page, phrases } of files)
        if (!loadedAt.has(page) && loads(call, page, phrases)) loadedAt.set(page, call.startedAt);
    },
    async pages(transcript, reader) {
      const showsEveryCall = transcript?.callsKnown === true && !transcript.cutOff;
      const pages: InstalledPage[] = [];
      for (const file of files) {
        const { page } = file;
        const byCall = loadedAt.has(page) || (showsEveryCall ? false : null);
        const loaded = page === INSTRUCTIONS_PAGE ? await inPrompt(file, reader) : byCall;
        pages.push({ page, loaded, at: loadedAt.get(page) ?? null });
      }
      return pages;
    },
  };
}

/** A surface was loaded if any of its files was. */
export function installedUseOf(pages: readonly InstalledPage[]): InstalledUse[] {
  return INSTALLED_SURFACES.flatMap((surface) => {
    const own = pages.filter(({ page }) => (page === INSTRUCTIONS_PAGE) === (surface === "instructions"));
    const states = own.map(({ loaded }) => loaded);
    return own.length > 0
      ? { surface, loaded: states.includes(true) || (states.includes(null) ? null : false) }
      : [];
  });
}

/** By the agent's own tool for skills, or by reading the file. To list it, or to fetch a served copy, is neither. */
function loads({ tool, kind, input, output, result }: ToolCall, page: string, phrases: string[]): boolean {
  const { skill, file } = skillOfPage(page) ?? {};
  if (skill === undefined || result === "refused") return false;
  if (kind === "shell" || kind === "look") {
    if (!input.split(/\s+/).some(namesInstalledSkills)) return false;
    if (output !== null && phrases.length > 0) return phrases.some((phrase) => output.includes(phrase));
    return result !== "failed" && input.includes(`/${skill}/${file}`);
  }
  const named = [input, ...Object.values(asObject(parseJson(input)))];
  return file === SKILL_FILE && /skill/i.test(tool) && result !== "failed" && named.includes(skill);
}

function namesInstalledSkills(word: string): boolean {
  return /\/skills\b|PDESK_SKILLS|^["']?(\.\/)?SKILL\.md/.test(word) && !/:\/\/|\.well-known\//.test(word);
}

/** The longest runs of a text's own words, below its front matter. A host name ends a run, as the agent is given another. */
function phrasesOf({ text }: DocsText): string[] {
  const body = text.startsWith("---\n") ? text.slice(text.indexOf("\n---", 3) + 1) : text;
  const runs = body
    .replace(/\S+/g, (word) => (/\w\.\w/.test(word) ? "\n" : word))
    .split("\n")
    .map((run) => run.trim().slice(0, LONGEST_PHRASE).toWellFormed())
    .filter((run) => run.length >= SHORTEST_PHRASE);
  return [...new Set(runs)].sort((a, b) => b.length - a.length).slice(0, MOST_PHRASES);
}
