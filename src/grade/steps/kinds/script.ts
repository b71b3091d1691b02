import { AsyncLocalStorage } from "node:async_hooks";
import { readFileSync } from "node:fs";
import type { Browser, Page } from "playwright-core";
import { VerdictStatus } from "../../../record/formats/check.ts";
import type { Variables } from "../../../serve/scenario/variables.ts";
import { isTimeout, withTimeout } from "../../../system/bounded.ts";
import { reasonOf } from "../../../system/error.ts";
import { asObject } from "../../../system/json.ts";
import { once } from "../../../system/once.ts";
import { fail, failUnseen, pass, undetermined, type Verdict } from "../../verdict.ts";
import { doubtIfCut, type Output } from "../output.ts";
import type { SeenCall } from "../sandbox.ts";
import type { StepContext, StepKind } from "../step-kind.ts";

/** What a scenario's script is handed. It is published in pdesk.d.ts, so keys may only be added. */
export interface ScriptContext {
  page: Page | undefined;
  browser: Browser | undefined;
  appUrl: string | undefined;
  appFolder: string;
  sandboxUrl: string;
  apiUrl: string | undefined;
  calls: readonly SeenCall[];
  /** Of the last action, where that ran a program or sent a request. */
  output: Pick<Output, "text" | "stderr" | "status" | "headers" | "isCut"> | undefined;
  variables: Readonly<Variables>;
  signal: AbortSignal;
}

export type Script = (context: ScriptContext) => unknown;

/** Gives the address at which pdesk itself can reach a URL of the confined app's. Undefined for any other URL. */
type Locate = (url: URL) => Promise<string> | undefined;

const running = new AsyncLocalStorage<Locate>();

/** A TypeScript file of the scenario's, which is handed the browser and the calls and returns a verdict. */
export const script: StepKind<"script"> = {
  keys: { script: { isEvidence: true, isLiteral: true } },
  async validate({ script: name }, { task, plan, place, mistake }) {
    if (name === undefined || plan.scripts.has(name)) return;
    const path = task.source.onDisk([...place, "script"], name, "file");
    plan.digests[name] = Bun.SHA256.hash(readFileSync(path), "hex");
    try {
      plan.scripts.set(name, await loadScript(path));
    } catch (error) {
      const first = error instanceof AggregateError ? error.errors[0] : error;
      const remedy = "It must export a function, as in `export default async ({ page, calls }) => pass(…)`.";
      throw mistake(["script"], `does not load: ${reasonOf(first).replace(/^\w+Message: /, "")}`, remedy);
    }
  },
  async judge(context) {
    const { step, scripts, page, appUrl, sandbox, timeoutMs } = context;
    const loaded = step.script === undefined ? undefined : scripts.get(step.script);
    if (!loaded) return undefined;
    const isOwn = page?.isOwn ?? ((url: URL) => url.origin === URL.parse(appUrl ?? "")?.origin);
    const locate: Locate = (url) => (isOwn(url) ? sandbox.enclosure.publish(url.href) : undefined);
    const verdict = await judgeByScript(loaded, scriptContext(context), timeoutMs, locate);
    if (verdict.status !== "pass") await sandbox.requireApi(true);
    return doubtIfCut(verdict, context.state.lastAction.output);
  },
};

function scriptContext({ page, app, appUrl, sandbox, state, variables, signal }: StepContext): ScriptContext {
  const { output } = state.lastAction;
  return {
    page: page?.tab.page(),
    browser: page?.browser.playwright,
    appUrl,
    appFolder: app.folder,
    sandboxUrl: sandbox.url,
    apiUrl: sandbox.backend.apiUrl,
    calls: sandbox.calls,
    output: output && {
      text: output.text,
      stderr: output.stderr,
      status: output.status,
      headers: output.headers,
      isCut: output.isCut,
    },
    variables: { ...variables },
    signal,
  };
}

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
async function loadScript(path: string): Promise<Script> {
  prepareForScripts();
  const exported = asObject(await import(path)).default;
  if (typeof exported !== "function") throw new Error("it has no function as its default export");
  return (context) => exported(context);
}

/** Only a verdict or a failed assertion decides. Any other error may be the script's own. */
async function judgeByScript(
  exported: Script,
  context: ScriptContext,
  timeoutMs: number,
  locate: Locate,
): Promise<Verdict> {
  const over = new AbortController();
  const signal = AbortSignal.any([context.signal, over.signal]);
  try {
    const { status, observed } = asObject(
      await withTimeout(
        timeoutMs,
        running.run(locate, () => Promise.try(exported, { ...context, signal })),
        signal,
      ),
    );
    const verdict = VerdictStatus.options.find((each) => each === status);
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
