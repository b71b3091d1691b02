import type { Pulse } from "../view.ts";

/** Runs in the page before its own scripts, and notes their timers and click handlers without changing them. */
export function installPulse(name: string): void {
  const timers = new Map<unknown, number>();
  let touchedAt = 0;
  const { setTimeout: once, setInterval: repeat, clearTimeout: clear } = window;
  const forget = (id?: number): void => {
    timers.delete(id);
    clear(id);
  };
  Object.assign(window, {
    setTimeout(work: TimerHandler, delay = 0, ...rest: unknown[]): number {
      const id = once(work, delay, ...rest);
      if (delay >= 250) {
        timers.set(id, Number(delay));
        // A poll that sets its next timer once it has its answer has none running in between.
        once(() => timers.delete(id), Number(delay) + 1000);
      }
      return id;
    },
    setInterval(work: TimerHandler, delay = 0, ...rest: unknown[]): number {
      const id = repeat(work, delay, ...rest);
      timers.set(id, Number(delay));
      return id;
    },
    clearTimeout: forget,
    clearInterval: forget,
    [name](): Pulse {
      const reload = document.querySelector("meta[http-equiv=refresh i]")?.getAttribute("content");
      return {
        timers: [...timers.values(), ...(reload ? [1000 * Number.parseFloat(reload)] : [])],
        touchedAt,
      };
    },
  });
  const touch = (): void => {
    touchedAt = Date.now();
  };
  const listen = EventTarget.prototype.addEventListener;
  Element.prototype.addEventListener = function (this: Element, ...given: Parameters<typeof listen>): void {
    if (given[0] === "click") Object.assign(this, { __pdeskClicks: true });
    listen.apply(this, given);
  };
  for (const type of ["pointerdown", "keydown"]) addEventListener(type, touch, true);
}
