import { join } from "node:path";
import type { Frame, Locator, Page } from "playwright-core";
import { withTimeout } from "../../system/bounded.ts";
import { findKnown, holdsKnown } from "../../system/secrets/known.ts";
import { maskKeys } from "../../system/secrets/mask.ts";
import { withoutPlaces } from "../../system/secrets/places.ts";
import { withoutOwnRegistries } from "../../system/secrets/registries.ts";

const SCREENSHOT_MS = 5000;
const COVER = "#000";
/** With more words to cover than this, the whole frame is. */
const MOST_COVERED = 100;

/** Saves `NAME.png` and gives that file name, or null where the page is closed or hangs. It never throws. */
export type Picture = (page: Page | undefined, name: string, fullPage?: boolean) => Promise<string | null>;

export function picturesIn(folder: string): Picture {
  return async (page, name, fullPage) => {
    const file = `${name}.png`;
    const image = page && (await pictureOf(page, fullPage).catch(() => undefined));
    if (!image) return null;
    await Bun.write(join(folder, file), image);
    return file;
  };
}

/** Pixels cannot be searched afterwards, so whatever a published page would mask in text is covered first. The page is not changed. */
async function pictureOf(page: Page, fullPage: boolean | undefined): Promise<Buffer> {
  // A frame that loads lazily has no document yet, and would never answer.
  const frames = page.frames().filter((frame) => frame.url() !== "");
  const mask = (await withTimeout(SCREENSHOT_MS, Promise.all(frames.map(showingSecrets)))).flat();
  return page.screenshot({ timeout: SCREENSHOT_MS, caret: "initial", fullPage, mask, maskColor: COVER });
}

/** The search is made here, so that the page is told no secret that it does not hold already. */
async function showingSecrets(frame: Frame): Promise<Locator[]> {
  const fields = frame.locator("input, textarea, select");
  const [text, visible, values] = await Promise.all([
    frame
      .locator("*")
      .evaluateAll((all) =>
        [all[0], ...all.map((each) => each.shadowRoot)].map((root) => root?.textContent).join("\n"),
      ),
    frame.locator("*").evaluateAll((all) =>
      [all[0], ...all.flatMap((each) => [...(each.shadowRoot?.children ?? [])])]
        // biome-ignore lint/performance/useDomNodeTextContent: textContent runs the words of neighbouring elements together
        .map((root) => root?.innerText)
        .join("\n"),
    ),
    fields.evaluateAll((all) =>
      all.map((field) => `${field.value} ${field.placeholder} ${field.textContent}`),
    ),
  ]);
  const bytes = Buffer.from(text);
  const shown = new Set(findKnown(bytes).map(({ start, end }) => bytes.toString("utf8", start, end)));
  for (const word of maskedWords(visible)) shown.add(word);
  if (shown.size > MOST_COVERED) return [frame.locator(":root")];
  return [
    ...Array.from(shown, (secret) => frame.getByText(secret)),
    ...values.flatMap((value, at) =>
      holdsKnown(value) || maskedWords(value).length > 0 ? fields.nth(at) : [],
    ),
  ];
}

/** Those that look like a key or name a place on this machine, as in an error page's stack. */
function maskedWords(text: string): string[] {
  const left = new Set(withoutPlaces(withoutOwnRegistries(maskKeys(text))).split(/\s+/));
  return text.split(/\s+/).filter((word) => word !== "" && !left.has(word));
}
