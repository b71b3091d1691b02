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
  field: string;
  button: string;
  messages: string[];
  increment: string;
  clicks: number;
  ms: number;
}

/**
 * Clicks the counter, then sends as many messages as the page takes in the time. It runs in the page, so it uses nothing
 * from outside itself. Nothing is judged by whether they arrive, since an app may limit a visitor's rate.
 */
export async function flood({ field, button, messages, increment, clicks, ms }: Flood): Promise<void> {
  const find = (selector: string, root = document): Control | undefined =>
    [...root.querySelectorAll(selector)][0] ??
    [...root.querySelectorAll("*")].flatMap(
      ({ shadowRoot }) => (shadowRoot && find(selector, shadowRoot)) ?? [],
    )[0];
  const pause = (): Promise<void> => new Promise((resolve) => setTimeout(resolve));
  const counter = find(increment);
  for (let made = 0; made < clicks; made++) counter?.click();
  const deadline = Date.now() + ms;
  for (const message of messages) {
    const input = find(field);
    if (!input || Date.now() > deadline) return;
    // React overrides the element's own `value`, and takes no notice of what is set through that.
    Reflect.set(
      Object.getPrototypeOf(input),
      input.isContentEditable ? "textContent" : "value",
      message,
      input,
    );
    for (const type of ["input", "keyup"])
      input.dispatchEvent(new Event(type, { bubbles: true, composed: true }));
    await pause();
    find(button)?.click();
  }
}
