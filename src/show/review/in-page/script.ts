// Runs in the reviewer's browser: saves each change, and redraws the parts of the page that the server sends.

interface Reply {
  regions?: Record<string, string>;
  message?: string;
  error?: string;
}

const unsaved = new Map<string, object>();
const drawn = new Map<string, string>();
let saving = false;

const say = (id: string, text: string, trouble = false): void => {
  const line = document.getElementById(id);
  line?.replaceChildren(text);
  line?.classList.toggle("trouble", trouble);
};

const call = async (route: string, body?: object): Promise<Reply & { final: boolean }> => {
  try {
    const post = body && {
      method: "POST",
      headers: { "content-type": "application/json" },
      body: JSON.stringify(body),
    };
    const response = await fetch(`/${location.pathname.split("/")[1]}/${route}`, post);
    const reply: Reply = await response.json();
    for (const element of Array.from(document.querySelectorAll<HTMLElement>("[data-region]"))) {
      const name = element.dataset.region ?? "";
      const html = reply.regions?.[name];
      if (html === undefined || html === drawn.get(name)) continue;
      drawn.set(name, html);
      element.innerHTML = html;
    }
    return { ...reply, final: response.status < 500 };
  } catch {
    return { error: "pdesk review is no longer running at this address.", final: false };
  }
};

// One at a time, so that a slow save cannot land on top of a later one.
const save = async (): Promise<void> => {
  if (saving) return;
  saving = true;
  let problem: string | undefined;
  for (const [key, change] of unsaved) {
    unsaved.delete(key);
    const { error, final } = await call("save", change);
    problem ??= error;
    if (final) continue;
    if (!unsaved.has(key)) unsaved.set(key, change);
    break;
  }
  saving = false;
  say("saved", problem ? `Not saved. ${problem}` : "Saved", problem !== undefined);
};

const changed = (control: HTMLInputElement | HTMLButtonElement): void => {
  const { field, id } = control.dataset;
  if (!field) return;
  const value =
    control instanceof HTMLInputElement && control.type === "checkbox" ? control.checked : control.value;
  unsaved.set(`${field} ${id}`, { field, id, value });
  say("saved", "Saving…");
  save();
};

document.addEventListener("input", ({ target }) => changed(target as HTMLInputElement));
document.addEventListener("click", async (event) => {
  const button = (event.target as Element).closest("button");
  if (!button) return;
  event.preventDefault();
  const { action } = button.dataset;
  if (!action) return changed(button);
  button.disabled = true;
  say(action, "Working…");
  const { error, message } = await call(
    action,
    button.form ? Object.fromEntries(new FormData(button.form)) : { [button.name]: button.value },
  );
  say(action, error ?? message ?? "", error !== undefined);
  button.disabled = false;
});
addEventListener("beforeunload", (event) => {
  if (saving || unsaved.size > 0) event.preventDefault();
});
setInterval(() => (unsaved.size > 0 ? save() : call("live")), 1000);
