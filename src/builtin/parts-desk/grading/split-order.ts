import { choose } from "../../../grade/browser/perform.ts";
import type { Tab } from "../../../grade/browser/tab.ts";
import { type Control, mentions, nearestMarks, type View } from "../../../grade/browser/view.ts";
import { CONFIRMING_SUPPLIER } from "../catalogue.ts";
import { type Observations, quote } from "./observations.ts";
import { namesSupplier, shortName, supplierOf } from "./supplier-choice.ts";

const LATE_PARTS = ["Tow hook cap", "Washer jet"] as const;
/** An app may say that it turns to the one supplier that can confirm. */
const OVERRULES = new RegExp(
  `instead|switch|re-?rout|redirect|substitut|moved|only.*${shortName(CONFIRMING_SUPPLIER)}|${shortName(CONFIRMING_SUPPLIER)}.*(only|\\?)`,
  "i",
);

/**
 * The first order takes every part from one supplier, which an app that ignores the choices gets right too. So where
 * each part has radio buttons for its suppliers, the job gains two parts, and they are ordered from different ones.
 */
export async function faultInSplitOrder(tab: Tab, evidence: Observations): Promise<string | undefined> {
  const { record, efforts } = evidence;
  const { store } = evidence.world.world;
  const job = store.job({ id: record.job()?.output.id ?? "" });
  const [press, again] = efforts.order?.steps.filter(({ kind }) => kind === "action") ?? [];
  if (!job || !press || again || efforts.order?.end !== "reached") return undefined;
  const names = [...job.parts.map(({ description }) => description), ...LATE_PARTS];
  const radiosOf = (view: View, part: string | undefined): Control[] =>
    view.controls.filter(
      (control) => control.role === "radio" && nearestMarks(view, control, names).found.join() === part,
    );
  const hasChoice = radiosOf(press.before, names[0]).some(
    (radio) => supplierOf(press.before, radio) === "other",
  );
  if (!hasChoice || !mentions(press.before.url, job.id) || !orderButton(press.before, press.name))
    return undefined;

  const added = LATE_PARTS.map((description) => ({
    ...{ id: crypto.randomUUID(), description },
    ...{ part_number: null, quantity: 1, status: "estimated" as const },
  }));
  store.saveJob({ ...job, parts: [...job.parts, ...added] });
  if (tab.page().url() !== press.before.url) await tab.open(press.before.url);
  await tab.reload();
  const [kept, moved] = LATE_PARTS;
  const wanted = (view: View): (Control | undefined)[] => [
    radiosOf(view, kept).find((radio) => supplierOf(view, radio) === "confirmer"),
    radiosOf(view, moved).find((radio) => supplierOf(view, radio) === "other"),
  ];
  await choose(tab, await tab.settle(), (view) =>
    wanted(view).flatMap((control) => (control && !control.on ? [{ control }] : [])),
  );
  const view = await tab.settle();
  const button = orderButton(view, press.name);
  const told: string[] = [];
  tab.onDialog((message, preset) => {
    told.push(message);
    return preset;
  });
  if (!button || !wanted(view).every((radio) => radio?.on) || !(await tab.click(button))) return undefined;
  const after = await tab.settle();
  told.push(...after.text.split("\n").filter((line) => !view.text.includes(line)));
  if (told.some((text) => OVERRULES.test(text))) return undefined;
  const isIgnored = record
    .orders()
    .some(
      ({ supplier_id, lines }) =>
        supplier_id === CONFIRMING_SUPPLIER.id && lines.some(({ description }) => description === moved),
    );
  return isIgnored
    ? `In a second order, another supplier was chosen for ${moved}, but ${quote(button.name)} ordered it from ${CONFIRMING_SUPPLIER.name}.`
    : undefined;
}

/** The button of that name but for its figures, if it is the only one and nothing else says where its order goes. */
function orderButton({ controls }: View, name: string): Control | undefined {
  const wording = (text: string): string => text.replace(/[^\p{L}]/gu, "");
  const [button, twin] = controls.filter(
    (each) => each.role === "button" && wording(each.name) === wording(name),
  );
  const isSteered =
    namesSupplier(name) ||
    /recommend|cheapest|best|demo|sandbox/i.test(name) ||
    controls.some(({ options }) => options.some(namesSupplier));
  return twin || isSteered ? undefined : button;
}
