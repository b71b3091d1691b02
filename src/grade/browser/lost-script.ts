import { isLoopbackHost } from "../../system/http/hosts.ts";
import type { Tab } from "./tab.ts";

/** A sentence, if a script from another machine did not load. That is this machine's doing, and the page may look otherwise with it. */
export function lostScript(tab: Tab): string | undefined {
  const origin = [...tab.traffic().missingScripts].find((each) => !isLoopbackHost(new URL(each).hostname));
  return origin && `The page could not load a script from ${origin}.`;
}
