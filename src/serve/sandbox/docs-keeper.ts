import { docsCopyWriter, writeApiCopy } from "../../record/docs-copy.ts";
import type { DocsText } from "../../record/formats/docs-text.ts";
import type { Log } from "../../record/formats/events.ts";
import { once } from "../../system/once.ts";
import { installedTexts } from "../docs/installs.ts";
import { isPartial } from "../docs/losses.ts";
import { textsOfSkill } from "../docs/skills.ts";
import { servedSkillPage } from "../docs/well-known-skills.ts";
import { textsOfPage } from "../docs/written-text.ts";
import type { Scenario } from "./scenario.ts";

/** No search quotes more. A larger delivery is the full text, and other requests get their turn while it is copied. */
const PAGES_A_TURN = 20;
/** Packing a large OpenAPI file would delay the start, and the first page. */
const API_DELAY_MS = 150;

export interface DocsKeeper extends AsyncDisposable {
  /** Is told of each request's events. A page is in the copy when this returns, and the full text soon after. */
  note: Log;
}

/** Copies into a trial the docs that it was given, so that its findings survive later edits. After a failure it stops. */
export function keepDocs(
  trialFolder: string,
  { corpus, ownIndex, describedApi, installs }: Scenario,
  onFailure: (error: unknown) => void,
): DocsKeeper {
  const pageAt = once(() => new Map(corpus.pages.map((page) => [page.path, page])));
  const ofSkills = corpus.skills?.flatMap((skill) => textsOfSkill(skill, servedSkillPage)) ?? [];
  const textsAt = (path: string): DocsText[] => {
    const page = pageAt().get(path);
    if (!page) return ofSkills.filter(({ pages }) => pages.includes(path));
    return textsOfPage(page).map((text) => (isPartial(page) ? { ...text, partial: [path] } : text));
  };
  const writer = once(() => docsCopyWriter(trialFolder));
  const waiting = new Set<string>();
  const copied = new Set<string>();
  let turn: ReturnType<typeof setImmediate> | undefined;
  let hasFailed = false;

  const fail = (error: unknown): void => {
    if (!hasFailed) onFailure(error);
    hasFailed = true;
  };
  const write = (texts: () => DocsText[]): void => {
    try {
      if (!hasFailed) writer()(texts());
    } catch (error) {
      fail(error);
    }
  };
  const copy = (paths: readonly string[]): void => {
    for (const path of paths) {
      copied.add(path);
      waiting.delete(path);
    }
    write(() => paths.flatMap(textsAt));
  };
  const copySome = (): void => copy(waiting.values().take(PAGES_A_TURN).toArray());
  const goOn = (): void => {
    turn ??= setImmediate(() => {
      turn = undefined;
      copySome();
      if (waiting.size > 0) goOn();
    });
  };

  if (installs) write(() => installedTexts(installs));
  const copyApi = once(
    async () => describedApi && (await writeApiCopy(trialFolder, describedApi).catch(fail)),
  );
  const timer = setTimeout(copyApi, API_DELAY_MS);

  return {
    note(head, details) {
      if (head.evt !== "docs_request" || head.status !== 200 || !("pages" in details) || details.verb) return;
      if (ownIndex && head.format === "llms" && head.path.endsWith("/llms.txt")) write(() => [ownIndex]);
      const paths = [...details.pages, ...(details.hits ?? [])].filter((path) => !copied.has(path));
      if (paths.length > PAGES_A_TURN) {
        for (const path of paths) waiting.add(path);
        goOn();
      } else if (paths.length > 0) copy(paths);
    },
    async [Symbol.asyncDispose]() {
      clearImmediate(turn);
      clearTimeout(timer);
      while (waiting.size > 0) copySome();
      await copyApi();
    },
  };
}
