import type { OpenBrowser } from "../../grade/browser/browser.ts";
import { openTab, type Tab } from "./tab.ts";

const LABELS = ["the first tab", "the second tab", "a tab opened afterwards", "a new tab"] as const;
export type Label = (typeof LABELS)[number];

export interface Tabs extends AsyncDisposable {
  /** An empty tab that nobody has used. */
  take(label: Label): Promise<Tab>;
}

/** Opening a tab is the slowest part of a check, so they are opened while the app is being built and started. */
export function prepareTabs(browser: OpenBrowser, signal: AbortSignal): Tabs {
  const all: Promise<Tab | undefined>[] = [];
  const open = (label: Label): Promise<Tab> => {
    const tab = openTab(browser, label, signal);
    all.push(tab.catch(() => undefined));
    return tab;
  };
  const ready = new Map(LABELS.map((label) => [label, open(label)]));
  return {
    take(label) {
      const tab = ready.get(label) ?? open(label);
      ready.delete(label);
      return tab;
    },
    async [Symbol.asyncDispose]() {
      await Promise.all(all.map(async (tab) => (await tab)?.[Symbol.asyncDispose]()));
    },
  };
}
