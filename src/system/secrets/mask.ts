import { FILE_MASK } from "./file-masks.ts";
import { KNOWN } from "./known.ts";
import { IN_CONTEXT, ISSUED_KEY, isRandom, kindOf, LONG_RUN, SANDBOX_SECRET } from "./looks.ts";
import { maskNamed, maskText } from "./masker.ts";

/** For a value that is stored under its own name, which then says what is hidden. */
export const MASK = "[masked]";

/**
 * For text that is quoted from elsewhere: hides the known secrets, and then whatever looks like one.
 * Mask before shortening, as half a key is no longer recognised.
 */
export function maskKeys(text: string): string {
  const byShape = maskSandboxKeys(maskText(KNOWN.find, text))
    .replace(FILE_MASK, (_, name?: string) => maskNamed(name ?? "key"))
    .replace(ISSUED_KEY, (...match) => maskNamed(kindOf(match.at(-1))));
  return IN_CONTEXT.reduce(
    (rest, { kind, pattern }) =>
      rest.replace(
        pattern,
        (_, before: string) => before + maskNamed(/pass/i.test(before) ? "password" : kind),
      ),
    byShape,
  ).replace(LONG_RUN, (run) => (isRandom(run) ? maskNamed("key") : run));
}

export function maskSandboxKeys(text: string): string {
  return text.replace(SANDBOX_SECRET, maskNamed("sandbox_key"));
}

/** For comparing two records, of which one may be from before masks had names. */
export function withoutMaskNames<Data>(data: Data): Data {
  return JSON.parse(JSON.stringify(data).replace(/\[masked:\w+\]/g, MASK));
}
