import type { Locator, Page } from "playwright-core";
import { isTimeout, patiently, withTimeout } from "../../system/bounded.ts";
import { lookAt, type Sight } from "./look.ts";
import { failure, type NotPassed, shownValue, undecided } from "./not-passed.ts";

/** How long anything may take to show. */
export const WAIT_MS = 5000;
/** How long the browser itself may take over one call. */
export const HANG_MS = 30_000;
const EDITABLE = ":is(input, textarea, [contenteditable])";

export type Display = "count" | "messages" | "members";
type Field = "name" | "message";
type Button = "increment" | "join" | "send";

/** What a visitor can see and do in the room, by the brief's `data-testid` values. */
export interface Controls {
  /** Whether the page has stopped responding. */
  hung(): boolean;
  look(selector: string): Promise<Sight>;
  /** Null where the element is absent or hidden. */
  read(id: Display): Promise<string | null>;
  /** Whether the element comes to show what is wanted. */
  comesTo(id: Display, wanted: (text: string) => boolean, ms?: number): Promise<boolean>;
  /** As `comesTo`, but fails the check if it does not. `what` follows "should show". */
  mustShow(id: Display, what: string, wanted: (text: string) => boolean): Promise<void>;
  canClick(id: Button): Promise<boolean>;
  click(id: Button): Promise<void>;
  type(id: Field, text: string): Promise<void>;
  typed(id: Field): Promise<string | null>;
}

export function marked(id: string): string {
  return `[data-testid="${id}"]`;
}

/** Some apps mark every line of the chat as `message` too. */
export function field(id: Field): string {
  return `${marked(id)}${EDITABLE}, ${marked(id)} ${EDITABLE}`;
}

export function controlsOf(page: Page, label: string, signal: AbortSignal): Controls {
  let hung: NotPassed | undefined;
  const look = async (selector: string, tries = 3): Promise<Sight> => {
    if (hung) throw hung;
    try {
      return await withTimeout(HANG_MS, page.evaluate(lookAt, selector));
    } catch (error) {
      if (isTimeout(error)) hung = await whyHung(page, label);
      if (hung || tries === 0 || !/context was destroyed|navigat/i.test(String(error))) throw hung ?? error;
      await page.waitForLoadState("domcontentloaded");
      return look(selector, tries - 1);
    }
  };
  const read: Controls["read"] = async (id) => (await look(marked(id))).text;
  const comesTo: Controls["comesTo"] = (id, wanted, ms = WAIT_MS) =>
    patiently(ms, () => read(id).then((text) => text !== null && wanted(text)), signal);

  // What never became usable is not waited for again, so that a dead page is judged in seconds.
  const givenUp = new Set<string>();
  const use = async (
    id: string,
    selector: string,
    action: (element: Locator) => Promise<void>,
  ): Promise<void> => {
    const unusable = (why: string): NotPassed => failure(`In ${label}, \`${id}\` ${why}.`, page);
    if (
      !(await patiently(givenUp.has(id) ? 0 : WAIT_MS, async () => (await look(selector)).usable, signal))
    ) {
      givenUp.add(id);
      const { found, text } = await look(selector);
      throw unusable(
        found === 0 ? "is not on the page" : text === null ? "stayed hidden" : "stayed disabled",
      );
    }
    await action(page.locator(selector).filter({ visible: true }).first()).catch(async (error: unknown) => {
      if (isTimeout(error) && !(await answers(page.evaluate("0")))) hung = await whyHung(page, label);
      if (hung) throw hung;
      throw /intercepts pointer events/.test(String(error))
        ? unusable("is covered by another element")
        : error;
    });
  };

  return {
    hung: () => hung !== undefined,
    look,
    read,
    comesTo,
    async mustShow(id, what, wanted) {
      if (await comesTo(id, wanted)) return;
      const seen = `After ${WAIT_MS / 1000} s it was ${shownValue(await read(id))}.`;
      throw failure(`In ${label}, \`${id}\` should show ${what}. ${seen}`, page);
    },
    canClick: (id) => look(marked(id)).then(({ usable, covered }) => usable && !covered),
    click: (id) => use(id, marked(id), (button) => button.click()),
    type: (id, text) =>
      use(id, field(id), async (input) => {
        await input.fill(text);
        // Filling presses no key, and some pages enable their button on one.
        await withTimeout(HANG_MS, page.keyboard.press("End"));
      }),
    typed: async (id) => (await look(field(id))).text,
  };
}

function answers(question: Promise<unknown>): Promise<boolean> {
  return withTimeout(1000, question).then(
    () => true,
    () => false,
  );
}

/** Where the browser itself answers at once, it is the page's own script that never returns. */
async function whyHung(page: Page, label: string): Promise<NotPassed> {
  return (await answers(page.context().cookies()))
    ? failure(`The page in ${label} stopped responding.`)
    : undecided("The browser stopped responding.");
}
