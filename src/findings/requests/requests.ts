import type { DocsText } from "../../record/formats/docs-text.ts";
import { type CodeBlock, codeBlocksOf } from "../code-blocks.ts";
import type { DocRequest } from "./doc-request.ts";
import { httpRequests } from "./http-block.ts";
import { proseRequests } from "./prose.ts";
import { LONGEST_VALUE } from "./sample-value.ts";
import { scriptRequests } from "./script-calls.ts";
import { shellRequests } from "./shell.ts";

export type { DocRequest } from "./doc-request.ts";

const SHELL = /^(?:bash|sh|zsh|curl|console|terminal|shell.*|sh-session)$/;
const PLAIN = /^(?:|text|txt|plain(?:text)?|https?|rest|json[c5]?)$/;
const JAVASCRIPT = /^(?:[cm]?[jt]sx?|javascript|typescript|node(?:js)?)$/;
const PYTHON = /^py(?:thon3?)?$/;

/** The shell's parser slows down on substitutions that are nested without end. */
const MOST_SUBSTITUTIONS = 1_000;

const found = new WeakMap<DocsText, DocRequest[]>();

export function isTooLong({ code }: CodeBlock): boolean {
  return code.length > LONGEST_VALUE || code.split("$(", MOST_SUBSTITUTIONS + 1).length > MOST_SUBSTITUTIONS;
}

/** Every request that a text shows or names, to any host, in the order of its lines. */
export function requestsIn(docs: DocsText): DocRequest[] {
  return found.getOrInsertComputed(docs, () => {
    const blocks = codeBlocksOf(docs).filter((block) => !isTooLong(block));
    const shell = blocks.filter(
      ({ language, code }) => SHELL.test(language) || (PLAIN.test(language) && /^[ \t$]*curl /m.test(code)),
    );
    return [
      ...(shell.some(({ code }) => code.includes("curl")) ? shellRequests(shell) : []),
      ...blocks.flatMap((block) => {
        const { language } = block;
        if (PLAIN.test(language) || SHELL.test(language)) return httpRequests(block);
        const isPython = PYTHON.test(language);
        return isPython || JAVASCRIPT.test(language) ? scriptRequests(block, isPython) : [];
      }),
      ...proseRequests(docs),
    ].sort((a, b) => a.line - b.line);
  });
}
