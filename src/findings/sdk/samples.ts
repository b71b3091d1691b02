import type { DocsText } from "../../record/formats/docs-text.ts";
import { once } from "../../system/once.ts";
import { type CodeBlock, codeBlocksOf } from "../code-blocks.ts";
import { linesOf } from "../place.ts";

/** TypeScript's checker reads JavaScript too. */
export type Language = "typescript" | "python";

export interface Sample {
  text: DocsText;
  language: Language;
  /** The line of the text on which the code begins. */
  line: number;
  code: string;
  /** Whether the writer seems to show this line of the text as old or wrong. */
  isShownAsOld(line: number): boolean;
}

const SCRIPT = /^(javascript|typescript|[cm]?[jt]sx?|node(js)?|es6)$/;
const PYTHON = /^(python3?|py3?|pycon|ipython)$/;
const MARKUP = /^(html|vue|svelte)$/;
/** For a fence that names no language, as on many a crawled site. */
const LOOKS_LIKE_SCRIPT =
  /^(import .{1,200} from ["']|(const|let) [\w{][^=\n]{0,200}= (await |new |require\())/m;
const LOOKS_LIKE_PYTHON = /^from [\w.]+ import [\w(*]/m;

const ABOUT_VERSIONS =
  /migrat|upgrad|change-?log|release[-_ ]?notes|breaking|legacy|deprecat|what-?s[-_ ]new/i;
const OLD =
  /\b(before(?! [a-z])|old(?! (?!(way|code|api|sdk|syntax|version|style|method|client)\b)[a-z])|previous(ly| version)|formerly|legacy|deprecated|no longer|wrong|incorrect|bad(?! request)|don['’]t (do|use|write)|instead of( this)?:|v\d[.\dx]{0,8} (and|or) (earlier|below))(?!\w)|❌|🚫/i;
const NEW = /\b(after|new|now|correct|good)\b|✅/i;
/** A heading, or the title of a tab. */
const TITLE = /^\s*(#{1,6} |=== |<(Tab|TabItem|Accordion)\b)/;
const LINES_OF_INTRODUCTION = 4;

/** A folder of pages for one version, as in `/docs/v1/` or `version-2.x/`. */
const VERSION_FOLDER = /(?:^|\/)(?:v|version-)(\d+)[.\dx]*\//;

export function samplesIn(texts: readonly DocsText[]): Sample[] {
  const versionOf = (path: string | null): number =>
    Number(VERSION_FOLDER.exec(path ?? "")?.[1] ?? Number.NaN);
  const versions = texts.flatMap(({ source, pages }) => [source, ...pages].map(versionOf));
  const latest = versions.reduce((most, version) => Math.max(most, version || 0), 0);
  return texts.flatMap((text) => {
    const title = /^(title:|# ).*/m.exec(text.text)?.[0] ?? "";
    const isOld = (path: string | null): boolean =>
      versionOf(path) < latest || ABOUT_VERSIONS.test(path ?? "");
    // A snippet is in use as long as one current page shows it.
    const paths = text.pages.length > 0 ? text.pages : [text.source];
    return text.generated ? [] : samplesOfText(text, paths.every(isOld) || ABOUT_VERSIONS.test(title));
  });
}

function samplesOfText(text: DocsText, aboutVersions: boolean): Sample[] {
  let proseFrom = 0;
  let heading = "";
  return codeBlocksOf(text).flatMap((block) => {
    const lines = block.code.split("\n");
    const prose = linesOf(text).slice(proseFrom, block.line - 2);
    proseFrom = block.line + lines.length;
    heading = prose.findLast((line) => /^#{1,6} /.test(line)) ?? heading;
    const language = languageOf(block);
    if (!language) return [];
    const introduction = prose.filter((line) => line.trim() !== "").slice(-LINES_OF_INTRODUCTION);
    const captions = introduction.filter(
      (line, index) => TITLE.test(line) || index === introduction.length - 1,
    );
    const isOld =
      aboutVersions || ABOUT_VERSIONS.test(heading) || OLD.test([block.label, ...captions].join("\n"));
    const marked = once(() => linesMarkedOld(lines));
    const isShownAsOld = (line: number): boolean => isOld || marked()[line - block.line] === true;
    return { text, language, line: block.line, code: codeOf(block, language), isShownAsOld };
  });
}

function languageOf({ language, code }: CodeBlock): Language | undefined {
  if (SCRIPT.test(language) || (MARKUP.test(language) && code.includes("<script"))) return "typescript";
  if (PYTHON.test(language)) return "python";
  if (language !== "") return undefined;
  return LOOKS_LIKE_SCRIPT.test(code) ? "typescript" : LOOKS_LIKE_PYTHON.test(code) ? "python" : undefined;
}

/** Whether each line is struck out, or the latest comment that takes a side calls it old. */
function linesMarkedOld(lines: readonly string[]): boolean[] {
  let isOld = false;
  return lines.map((line, index) => {
    const comment = /(?:^|\s)(?:\/\/|\/\*|#)(.{0,40})/.exec(line)?.[1] ?? "";
    isOld = OLD.test(comment) || (isOld && !NEW.test(comment));
    return isOld || /^-|\[!code --/.test(line) || lines[index - 1]?.includes("@ts-expect-error") === true;
  });
}

/** Only the code, on the lines where it stands. */
function codeOf({ language, code }: CodeBlock, as: Language): string {
  if (MARKUP.test(language)) return scriptsIn(code);
  let lines = code.split("\n").map((line) => line.replace(/^[+-](?=\s|$)/, " "));
  if (as === "typescript") return lines.join("\n");
  if (lines.some((line) => line.startsWith(">>> ")))
    lines = lines.map((line) => (/^(>>>|\.\.\.) /.test(line) ? line.slice(4) : ""));
  const margin = lines.find((line) => /^\s*[^\s#]/.test(line))?.search(/\S/) ?? 0;
  const indentation = new RegExp(`^[ \\t]{0,${margin}}`);
  // A notebook's commands begin with ! or %.
  return lines.map((line) => (/^[!%]\w/.test(line) ? "" : line.replace(indentation, ""))).join("\n");
}

function scriptsIn(markup: string): string {
  let inScript = false;
  return markup
    .split(/(<\/?script\b[^<>]*>)/)
    .map((piece, index) => {
      const isTag = index % 2 === 1;
      if (isTag) inScript = piece[1] !== "/";
      return inScript && !isTag ? piece : piece.replace(/[^\n]+/g, "");
    })
    .join("");
}
