// Runs in the reviewer's browser: saves each change, and redraws what the server sends.
// A change is a draft in localStorage until the server has it, so it outlives its tab and the server.

type Control = HTMLInputElement | HTMLTextAreaElement;

interface Draft {
  trial: string;
  field: string;
  id: string;
  /** What the control held before. */
  base: string;
  /** The last value that was sent, while it has had no answer. */
  sent?: string;
  value: string;
}

interface State {
  /** The server's time, which grows with each answer. */
  now: number;
  values: Record<string, string>;
  regions?: Record<string, string>;
}

interface Reply extends Partial<State> {
  message?: string;
  error?: string;
  status: number;
}

const STORE = "pdesk-review ";
const GONE = `pdesk review is not running at this address. This browser keeps what you enter. Run it again with --port ${location.port}, and open the address that it prints.`;
const REPLACED =
  "A newer pdesk review has this port. Open the address that it printed. What was not saved here is saved once this trial is open there.";
const page = document.querySelector<HTMLElement>("[data-trial]")?.dataset ?? {};
const trial = page.trial ?? "";
const tab = crypto.randomUUID();
/** By field and id. Each is mirrored in localStorage. */
const drafts = new Map<string, Draft>();
const drawn = new Map<string, string>();
/** Other tabs' drafts that this review has refused, as it does those of another trial. */
const refused = new Set<string>();
let state: State = JSON.parse(page.state ?? "");
let clockLead = state.now - Date.now();
let saving = Promise.resolve();
let isStuck = false;
/** What a button sets off goes on after its answer, so for a while the page asks more often. */
let hurryUntil = 0;

const all = <Found extends Element>(selector: string, within: ParentNode = document): Found[] =>
  Array.from(within.querySelectorAll<Found>(selector));
const keyOf = ({ field, id = "" }: { field?: string; id?: string }): string => `${field} ${id}`;
const shown = (key: string): string => drafts.get(key)?.value ?? state.values[key] ?? "";

const say = (id: string, text: string, trouble = false): void => {
  const line = document.getElementById(id);
  if (line?.textContent !== text) line?.replaceChildren(text);
  line?.classList.toggle("trouble", trouble);
};

const fillControls = (): void => {
  for (const control of all<Control>(":is(input, textarea)[data-field]")) {
    const value = shown(keyOf(control.dataset));
    if ("checked" in control && /radio|checkbox/.test(control.type))
      control.checked = control.value === value;
    else if (control.value !== value) control.value = value;
  }
  const isStopped = shown("clock ") !== "";
  document.getElementById("stop-clock")?.setAttribute("aria-disabled", String(isStopped));
  document.getElementById("undo-clock")?.toggleAttribute("hidden", !isStopped);
};

/** A region that is being typed in waits. In any other, the focus goes back to the same control, or else to the region. */
const redraw = (regions: Record<string, string>): void => {
  for (const region of all<HTMLElement>("[data-region]")) {
    const name = region.dataset.region ?? "";
    const html = regions[name];
    const focused = region.contains(document.activeElement) ? document.activeElement : null;
    if (html === undefined || html === drawn.get(name) || focused?.matches("textarea")) continue;
    const opened = all<HTMLDetailsElement>("details", region).map(({ open }) => open);
    drawn.set(name, html);
    region.innerHTML = html;
    for (const [at, details] of all<HTMLDetailsElement>("details", region).entries())
      details.open = opened[at] ?? details.open;
    if (focused) (all<HTMLElement>("*", region).find((each) => each.isEqualNode(focused)) ?? region).focus();
  }
};

const call = async (route: string, body?: object, about = trial): Promise<Reply> => {
  try {
    const post = body && {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
      keepalive: route === "save" && document.hidden,
    };
    const response = await fetch(`${route}?trial=${about}`, post);
    return { ...(await response.json().catch(() => ({ error: GONE }))), status: response.status };
  } catch {
    return { error: GONE, status: 0 };
  }
};

/** An answer that was overtaken by a later one is dropped. */
const show = ({ now = 0, values, regions = {} }: Reply): void => {
  if (values && now > state.now) {
    state = { now, values };
    clockLead = now - Date.now();
    redraw(regions);
  }
  fillControls();
};

const keep = (key: string, draft: Draft | undefined): void => {
  if (draft) drafts.set(key, draft);
  else drafts.delete(key);
  try {
    if (draft) localStorage.setItem(`${STORE}${tab} ${key}`, JSON.stringify(draft));
    else localStorage.removeItem(`${STORE}${tab} ${key}`);
  } catch {
    // With no storage, the warning before the tab closes is what is left.
  }
};

const saveOwn = async (): Promise<void> => {
  if (drafts.size === 0) return;
  let [problem, wasNewer]: [string | undefined, boolean] = [undefined, false];
  for (const [key, sent] of drafts) {
    keep(key, { ...sent, sent: sent.value });
    const reply = await call("save", sent);
    problem ??= reply.error;
    if (reply.error !== undefined) continue;
    const latest = drafts.get(key);
    keep(
      key,
      latest && latest.value !== sent.value ? { ...latest, base: sent.value, sent: undefined } : undefined,
    );
    wasNewer ||= (reply.values?.[key] ?? "") !== sent.value;
    show(reply);
  }
  isStuck = problem !== undefined;
  if (problem) say("saved", `Not saved. ${problem}`, true);
  else if (wasNewer)
    say("saved", "Another tab had changed this. Its entry was kept, so check what stands there now.", true);
  else if (drafts.size === 0) say("saved", "Saved");
};

/** A tab holds a lock in its name for as long as it is open, so drafts under any other name were left behind. */
const saveLeftBehind = async (): Promise<void> => {
  const names = Object.keys(localStorage).filter((name) => name.startsWith(STORE) && !refused.has(name));
  if (names.length === 0) return;
  const { held = [] } = await navigator.locks.query();
  for (const name of names) {
    const draft: Draft | null = JSON.parse(localStorage.getItem(name) ?? "null");
    if (!draft || held.some((lock) => name.startsWith(`${STORE}${lock.name} `))) continue;
    const { status } = await call("save", draft, draft.trial);
    if (status === 200) localStorage.removeItem(name);
    else if (status === 400) refused.add(name);
  }
};

/** One at a time, so that each change is based on the one before it. */
const inTurn = (work: () => Promise<void>): Promise<void> => {
  saving = saving.then(work).catch(() => undefined);
  return saving;
};

const change = (field: string, id: string, value: string): void => {
  const key = keyOf({ field, id });
  keep(key, { trial, field, id, base: shown(key), ...drafts.get(key), value });
  if (!isStuck) say("saved", "Saving…");
  fillControls();
  inTurn(saveOwn);
};

const act = async (button: HTMLButtonElement, route: string): Promise<void> => {
  if (button.ariaBusy) return;
  button.ariaBusy = "true";
  say(route, "Working…");
  const body = Object.fromEntries(
    button.form ? new FormData(button.form, button) : [[button.name, button.value]],
  );
  const reply = await call(route, body);
  say(route, reply.error ?? reply.message ?? "", reply.error !== undefined);
  button.ariaBusy = null;
  hurryUntil = Date.now() + 5000;
  show(reply);
};

/** Keeps the page and the server in step, until another review has the port. That one's page then saves what is left. */
const follow = async (): Promise<void> => {
  for (;;) {
    await inTurn(saveOwn);
    await inTurn(saveLeftBehind);
    const reply = await call("state");
    if (reply.status === 403) break;
    show(reply);
    if (drafts.size === 0 && (reply.error !== undefined || isStuck)) {
      isStuck = reply.error !== undefined;
      say("saved", reply.error ?? "Saved", isStuck);
    }
    await new Promise((resolve) => setTimeout(resolve, Date.now() < hurryUntil ? 200 : 1000));
  }
  for (const control of all<Control>("main :is(input, textarea, button)")) control.disabled = true;
  await saving;
  drafts.clear();
  say("saved", REPLACED, true);
};

document.addEventListener("input", ({ target }) => {
  const control = target as HTMLInputElement;
  const { field, id = "" } = control.dataset;
  if (field) change(field, id, control.type === "checkbox" && !control.checked ? "" : control.value);
});

document.addEventListener("click", async (event) => {
  const target = (event.target as Element).closest<HTMLElement>("button, a[data-leaves]");
  if (target instanceof HTMLAnchorElement) {
    if (drafts.size === 0 || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    await inTurn(saveOwn);
    location.assign(target.href);
  } else if (target?.id === "stop-clock") {
    if (shown("clock ") === "") change("clock", "", String(Math.round(Date.now() + clockLead)));
  } else if (target?.id === "run-clock") {
    change("clock", "", "");
    target.closest("details")?.removeAttribute("open");
    document.getElementById("stop-clock")?.focus();
  } else if (target instanceof HTMLButtonElement && target.dataset.action) {
    event.preventDefault();
    await act(target, target.dataset.action);
  }
});

// What is still unsaved goes out at once, in requests that outlive the tab.
document.addEventListener("visibilitychange", () => {
  if (document.hidden) for (const draft of drafts.values()) call("save", draft);
});
addEventListener("beforeunload", (event) => {
  if (isStuck && drafts.size > 0) event.preventDefault();
});

fillControls();
navigator.locks.request(tab, follow);
