/** The part of a DOM element that is used here. The DOM's own types clash with Bun's. */
interface Control {
  shadowRoot: Control | null;
  textContent: string | null;
  isContentEditable: boolean;
  querySelectorAll(selector: string): Iterable<Control>;
  matches(selector: string): boolean;
  dispatchEvent(event: Event): void;
  click(): void;
}

declare const document: Control;

interface Flood {
  selectors: Record<"count" | "increment" | "message" | "send" | "messages", string>;
  clicks: number;
  messages: string[];
  /** For the clicks, and again for the messages. */
  ms: number;
}

/**
 * Clicks the counter and sends messages, no faster than the page shows them, and stops where it shows no more, since an
 * app may limit a visitor's rate. It runs in the page, so it uses nothing from outside itself.
 */
export async function flood({ selectors, clicks, messages, ms }: Flood): Promise<void> {
  const find = (selector: string, root = document): Control | undefined =>
    [...root.querySelectorAll(selector)][0] ??
    [...root.querySelectorAll("*")].flatMap(
      ({ shadowRoot }) => (shadowRoot && find(selector, shadowRoot)) ?? [],
    )[0];
  const pause = (): Promise<void> => new Promise((resolve) => setTimeout(resolve));
  const shows = async (selector: string, text: string, deadline: number): Promise<boolean> => {
    const end = Math.min(deadline, Date.now() + ms / 4);
    while (!find(selector)?.textContent?.includes(text) && Date.now() < end) await pause();
    return Date.now() < end;
  };

  const before = Number(find(selectors.count)?.textContent);
  let deadline = Date.now() + ms;
  for (let made = 1; made <= clicks; made++) {
    find(selectors.increment)?.click();
    if (made % 50 === 0 && !(await shows(selectors.count, String(before + made), deadline))) break;
  }

  deadline = Date.now() + ms;
  for (const [at, message] of messages.entries()) {
    const input = find(selectors.message);
    if (!input) return;
    // React overrides the element's own `value`, and takes no notice of what is set through that.
    Reflect.set(
      Object.getPrototypeOf(input),
      input.isContentEditable ? "textContent" : "value",
      message,
      input,
    );
    for (const type of ["input", "keyup"])
      input.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
    // A framework draws in a later task or microtask, and only then enables its button.
    await (at % 10 === 0 || find(selectors.send)?.matches(":disabled") ? pause() : undefined);
    find(selectors.send)?.click();
    if (at % 10 === 9 && !(await shows(selectors.messages, message, deadline))) return;
  }
}
