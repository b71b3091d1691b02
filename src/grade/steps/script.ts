import { AsyncLocalStorage } from "node:async_hooks";
import type { Browser, Page } from "playwright-core";
import { Verdict } from "../../record/formats/check.ts";
import type { Variables } from "../../serve/scenario/variables.ts";
import { isTimeout, within } from "../../system/bounded.ts";
import { reasonOf } from "../../system/error.ts";
import { asObject } from "../../system/json.ts";
import { once } from "../../system/once.ts";
import { type Finding, fail, failUnseen, pass, undetermined } from "./finding.ts";
import type { SeenCall } from "./seen-call.ts";

/** What a scenario's script is handed. It is published in pdesk.d.ts, so keys may only be added. */
export interface ScriptContext {
  page: Page | undefined;
  browser: Browser | undefined;
  appUrl: string | undefined;
  appFolder: string;
  sandboxUrl: string;
  apiUrl: string | undefined;
  calls: readonly SeenCall[];
  variables: Readonly<Variables>;
  signal: AbortSignal;
}

export type Judge = (context: ScriptContext) => unknown;

/** For a URL of the app's, where pdesk itself finds it. */
type Locate = (url: URL) => Promise<string> | undefined;

const running = new AsyncLocalStorage<Locate>();

/** A script knows the app by the address that its page has. A confined app is not there for pdesk's own `fetch`. */
const prepareForScripts = once(() => {
  Bun.plugin({
    name: "pdesk",
    setup: (build) =>
      void build.module("pdesk", () => ({ loader: "object", exports: { pass, fail, undetermined } })),
  });
  globalThis.fetch = new Proxy(fetch, {
    apply(plain, _this, [input, init]: Parameters<typeof fetch>) {
      const url = URL.parse(input instanceof Request ? input.url : String(input));
      const found = url && running.getStore()?.(url);
      if (!found) return plain(input, init);
      return found.then((at) => plain(input instanceof Request ? new Request(at, input) : at, init));
    },
  });
});

/** Throws with the reason where the file does not load. */
export async function loadScript(path: string): Promise<Judge> {
  prepareForScripts();
  const judge = asObject(await import(path)).default;
  if (typeof judge !== "function") throw new Error("it has no function as its default export");
  return (context) => judge(context);
}

/** Only a verdict or a failed assertion decides. Any other error may be the script's own. */
export async function judgeByScript(
  judge: Judge,
  context: ScriptContext,
  timeoutMs: number,
  locate: Locate,
): Promise<Finding> {
  const over = new AbortController();
  const signal = AbortSignal.any([context.signal, over.signal]);
  try {
    const { status, observed } = asObject(
      await within(
        timeoutMs,
        running.run(locate, () => Promise.try(judge, { ...context, signal })),
        signal,
      ),
    );
    const verdict = Verdict.options.find((each) => each === status);
    if (!verdict)
      return undetermined(
        "The scenario's script returned no verdict. Return pass(), fail() or undetermined().",
      );
    const text =
      typeof observed === "string" ? observed : `The scenario's script gave the verdict ${verdict}.`;
    return verdict === "fail" ? failUnseen(text) : { status: verdict, observed: text };
  } catch (error) {
    context.signal.throwIfAborted();
    if (error instanceof Error && error.name === "AssertionError")
      return failUnseen(Bun.stripANSI(error.message));
    if (error instanceof DOMException && isTimeout(error))
      return undetermined(`The scenario's script did not end within ${timeoutMs / 1000} s.`);
    const reason = Bun.stripANSI(error instanceof Error ? error.message : reasonOf(error));
    return undetermined(`The scenario's script threw: ${reason.split("\n").slice(0, 4).join(" ")}`);
  } finally {
    over.abort();
  }
}
