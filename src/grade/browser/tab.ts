import type { ElementHandle, Frame, Page } from "playwright-core";
import { SCRIPTS } from "#in-page";
import { eventually, withTimeout } from "../../system/bounded.ts";
import { type PageTraffic, watchTraffic } from "./traffic.ts";
import type { Control, FrameView, Pulse, TextSpan, View } from "./view.ts";

const CALL_MS = 5000;
const CLICK_MS = 1500;
const QUIET_MS = 120;
/** A page with a running clock is never quiet for long. */
const RESTLESS_MS = 900;
const ANSWER_MS = 8000;
const LOAD = { waitUntil: "domcontentloaded", timeout: 15_000 } as const;

interface PageElement {
  isConnected: boolean;
  click(): void;
  removeAttribute(name: string): void;
}

export interface TabOptions {
  /** Whether a URL is the app's. The tab goes nowhere else. */
  isOwn(url: URL): boolean;
  /** Leaves dialogs and new windows to a person. */
  attended: boolean;
  signal: AbortSignal;
}

/** One browser tab on an app. A page may be redrawn at any moment, so an action that misses just says so. */
export interface Tab {
  /** Every view that differed from the one before. */
  history: readonly View[];
  traffic(): PageTraffic;
  look(): Promise<View>;
  /** Looks once the page has had its answers and has stopped changing. */
  settle(): Promise<View>;
  pulse(): Promise<Pulse>;
  open(url: string): Promise<boolean>;
  reload(): Promise<boolean>;
  /** These take a control of the latest view. */
  click(control: Control): Promise<boolean>;
  enter(control: Control, value: string): Promise<boolean>;
  press(key: string, control?: Control): Promise<boolean>;
  /** Gives what to type into a `prompt()`, or undefined to dismiss any dialog. */
  onDialog(answer: (message: string, preset: string) => string | undefined): void;
  page(): Page;
}

export async function openTab(first: Page, { isOwn, attended, signal }: TabOptions): Promise<Tab> {
  const context = first.context();
  const history: View[] = [];
  const traffics = new Map<Page, PageTraffic>();
  let frames: Frame[] = [];
  let answer: Parameters<Tab["onDialog"]>[0] = () => undefined;
  const page = (): Page => context.pages().at(-1) ?? first;
  const traffic = (of: Page = page()): PageTraffic => traffics.getOrInsertComputed(of, watchTraffic);
  traffic();
  context.on("page", traffic);
  context.on("dialog", (dialog) => {
    if (attended) return;
    const text = answer(dialog.message(), dialog.defaultValue());
    (text === undefined ? dialog.dismiss() : dialog.accept(text)).catch(() => undefined);
  });
  await context.addInitScript(SCRIPTS.install);
  await context.route(
    (url) => !isOwn(url),
    (route) => (route.request().isNavigationRequest() ? route.abort("aborted") : route.continue()),
  );

  async function read(): Promise<View | undefined> {
    frames = page().frames();
    const readings = await Promise.all(frames.map((frame) => ask<FrameView>(frame, SCRIPTS.read, signal)));
    if (!readings[0]) return undefined;
    const view = blankView(page().url());
    for (const [frame, reading] of readings.entries()) if (reading) append(view, reading, frame);
    return view;
  }

  async function look(): Promise<View> {
    const view = await eventually(page().isClosed() ? 0 : CALL_MS, read, signal);
    if (!view) return blankView(page().url());
    if (view.text !== history.at(-1)?.text) history.push(view);
    return view;
  }

  async function use(
    control: Control,
    action: (element: ElementHandle) => Promise<unknown>,
  ): Promise<boolean> {
    const script = `${SCRIPTS.elements}[${control.index}]`;
    const handle = frames[control.frame]?.evaluateHandle(script) as Promise<ElementHandle> | undefined;
    return handle !== undefined && worked(handle.then(action), signal);
  }

  return {
    history,
    page,
    traffic,
    look,
    settle: () => settle(look, traffic),
    pulse: () => pulseOf(page, traffic, signal),
    open: (url) => worked(page().goto(url, LOAD), signal, LOAD.timeout + 1000),
    reload() {
      // A true reload would send a form again, but going to an address with a fragment loads nothing.
      const url = page().url();
      return worked(
        url.includes("#") ? page().reload(LOAD) : page().goto(url, LOAD),
        signal,
        LOAD.timeout + 1000,
      );
    },
    click: (control) => use(control, (element) => click(element, control, signal)),
    enter: (control, value) =>
      use(control, (element) =>
        control.role === "select"
          ? element.selectOption({ index: control.options.indexOf(value) }, { timeout: CLICK_MS })
          : element.fill(value, { timeout: CLICK_MS }),
      ),
    press: (key, control) =>
      control
        ? use(control, (element) => element.press(key, { timeout: CLICK_MS, noWaitAfter: true }))
        : worked(page().keyboard.press(key), signal),
    onDialog(next) {
      answer = next;
    },
  };
}

/** Whether a call to the browser succeeded in time. It throws only if the check was interrupted. */
function worked(work: Promise<unknown>, signal: AbortSignal, ms = CALL_MS): Promise<boolean> {
  return withTimeout(ms, work, signal).then(
    () => true,
    () => signal.throwIfAborted() ?? false,
  );
}

/** Runs a script in a frame. The answer travels as JSON, as Playwright is slow to carry an object out of a page. */
function ask<Answer>(frame: Frame, script: string, signal: AbortSignal): Promise<Answer | undefined> {
  return withTimeout(CALL_MS, frame.evaluate<string>(`JSON.stringify(${script})`), signal)
    .then((text): Answer => JSON.parse(text))
    .catch(() => undefined);
}

async function settle(look: Tab["look"], traffic: Tab["traffic"]): Promise<View> {
  const began = Date.now();
  let [view, calmSince, freeSince] = [await look(), began, began];
  while (Date.now() - began < ANSWER_MS) {
    await Bun.sleep(QUIET_MS / 2);
    if (traffic().isBusy()) {
      [calmSince, freeSince] = [Date.now(), Date.now()];
      continue;
    }
    const [before, asked] = [view.text, Date.now()];
    view = await look();
    if (view.text !== before || traffic().isBusy()) calmSince = Date.now();
    if (asked - calmSince >= QUIET_MS || asked - freeSince >= RESTLESS_MS) return view;
  }
  return look();
}

async function pulseOf(page: Tab["page"], traffic: Tab["traffic"], signal: AbortSignal): Promise<Pulse> {
  const frames = page().frames();
  const pulses = await Promise.all(
    frames.map((frame) => eventually(1000, () => ask<Pulse>(frame, SCRIPTS.pulse, signal), signal)),
  );
  const timers = pulses.flatMap((pulse) => pulse?.timers ?? []);
  const touchedAt = Math.max(0, ...pulses.map((pulse) => pulse?.touchedAt ?? 0));
  const reload = traffic().reloadsAfter();
  return { timers: reload === undefined ? timers : [...timers, reload], touchedAt };
}

async function click(element: ElementHandle, { role }: Control, signal: AbortSignal): Promise<void> {
  // A new tab would leave behind the page that is being watched.
  if (role === "link") await element.evaluate((link: PageElement) => link.removeAttribute("target"));
  // A trial click waits for a toast to get out of the way, as a person would, and cannot click twice.
  // A clickable row is clicked directly, as its middle may be one of its own buttons.
  const trial = { timeout: CLICK_MS, noWaitAfter: true, trial: true };
  const isClear = role !== "clickable" && (await worked(element.click(trial), signal));
  await (isClear ? element.click({ noWaitAfter: true, force: true }) : element.evaluate(clickDirectly));
}

function clickDirectly(element: PageElement): void {
  if (!element.isConnected) throw new Error("It was redrawn");
  element.click();
}

function blankView(url: string): View {
  return { at: Date.now(), url, text: "", blocks: [], rows: [], controls: [], modal: false };
}

function append(view: View, reading: FrameView, frame: number): void {
  if (view.text !== "" && reading.text !== "") view.text += "\n";
  const shift = ([start, end]: TextSpan): TextSpan => [start + view.text.length, end + view.text.length];
  view.blocks.push(...reading.blocks.map(shift));
  const lists = view.rows.length;
  for (const row of reading.rows) view.rows.push({ ...row, span: shift(row.span), list: lists + row.list });
  for (const control of reading.controls)
    view.controls.push({ ...control, frame, around: control.around.map(shift) });
  view.text += reading.text;
  view.modal ||= reading.modal;
}
