import type { Control, ControlRole, FrameView, Row } from "../view.ts";
import type { PageReading } from "./read-page.ts";

export interface FrameReading {
  view: FrameView;
  /** By the index of the control. */
  elements: Element[];
}

/** Runs in the page, so it can use nothing from outside its own body. Gives each control a role and a name. */
export function readControls({ text, blocks, spans }: PageReading, rows: Row[]): FrameReading {
  const TABS =
    "[role=tab], [aria-selected], [data-tab], [data-view], nav *, [role=tablist] *, .tab, .tabs > *";
  const ON =
    ":checked, [aria-checked=true], [aria-selected=true], [aria-expanded=true], [aria-pressed=true], [open] > summary, :is(.selected, .chosen, .picked):not(input)";
  const textOf = (element: Element | null | undefined): string => {
    const span = element && spans.get(element);
    return (span ? text.slice(...span) : "").replace(/^[\s|]+/, "").replace(/\s+/g, " ");
  };
  const attributeOf = (element: Element, name: string): string => element.getAttribute(name) ?? "";
  const parentOf = (element: Element): Element | null =>
    element.parentElement ?? (element.parentNode instanceof ShadowRoot ? element.parentNode.host : null);
  const chainOf = (element: Element | null): Element[] =>
    element ? [element, ...chainOf(parentOf(element))] : [];
  const hasPointer = (element: Element | null): boolean =>
    element !== null && getComputedStyle(element).cursor === "pointer";

  function roleOf(element: Element): ControlRole | undefined {
    if (element.matches(":disabled:not(button, [type=submit]), [readonly], [type=file], [inert] *"))
      return undefined;
    if (element.matches("[type=radio], [role=radio]")) return "radio";
    if (element.matches("[type=checkbox], [role=checkbox], [role=switch]")) return "checkbox";
    if (element.matches("select")) return "select";
    if (element.matches("summary")) return "disclosure";
    if (element.matches("a[href]")) return "link";
    if (element.matches("button, [role=button], input:is([type=submit], [type=button], [type=image])"))
      return element.matches(TABS) && !element.closest("form")
        ? "tab"
        : element.matches("[aria-expanded]")
          ? "disclosure"
          : "button";
    if (element.matches("input, textarea, [contenteditable=true]")) return "textbox";
    if (element instanceof HTMLLabelElement && element.control) {
      // A styled choice often hides its real input.
      const { control } = element;
      return !spans.has(control) && control.matches("[type=radio], [type=checkbox]")
        ? roleOf(control)
        : undefined;
    }
    // A handler on anything larger than a row is there for the controls inside it.
    const listens = (each: Element | null): boolean =>
      each instanceof HTMLElement && (each.onclick !== null || "__pdeskClicks" in each);
    // A list's handler is there for its items.
    const hasHandler =
      !element.matches("ul, ol, [role=listbox]") &&
      (listens(element) || (element.matches("li") && listens(element.parentElement)));
    const reacts =
      hasHandler && textOf(element).length < 300 && !element.querySelector("button, input, a, select");
    if (element.matches("[role=tab], [role=menuitem], [role=option]")) return "tab";
    return reacts || (hasPointer(element) && !hasPointer(parentOf(element))) ? "clickable" : undefined;
  }

  function findModal(): Element | undefined {
    const declared = [...spans.keys()].findLast((element) => element.matches(":modal, [aria-modal=true]"));
    const covers = (element: Element): boolean => {
      const { width, height } = element.getBoundingClientRect();
      return (
        getComputedStyle(element).position === "fixed" && width * height > 0.9 * innerWidth * innerHeight
      );
    };
    const overlay = chainOf(document.elementFromPoint(innerWidth / 2, innerHeight / 2)).find(covers);
    const overText = textOf(overlay) !== "" && textOf(overlay).length < textOf(document.body).length;
    return declared ?? (overText ? overlay : undefined);
  }

  const modal = findModal();
  let section = "";
  const found = [...spans.keys()].flatMap((element) => {
    if (element.matches("h1, h2, h3, h4, legend")) section = textOf(element);
    const role = roleOf(element);
    const chain = role ? chainOf(element) : [];
    return role && (!modal || chain.includes(modal)) ? [{ element, role, section, chain }] : [];
  });
  const buttons = found.filter(({ role }) => role === "button");

  /** A field is named by its label, and any other control by its own text. */
  function nameOf(element: Element, real: Element, isField: boolean): string {
    const { labels: own } = real as Partial<HTMLInputElement>;
    const ids = attributeOf(real, "aria-labelledby").split(" ");
    const labels = own?.length ? [...own] : ids.map((id) => document.getElementById(id));
    const label = labels.map(textOf).join(" ");
    const content = textOf(element);
    const written = isField && real.matches("input, select, textarea") ? label.replace(content, "") : content;
    return (`${written} ${attributeOf(real, "aria-label")}`.trim() || attributeOf(real, "title")).slice(
      0,
      300,
    );
  }

  function hintOf(element: Element, real: Element, isField: boolean): string {
    const before = element.previousElementSibling;
    const hints = [
      attributeOf(real, "placeholder"),
      attributeOf(real, "name"),
      real.id,
      attributeOf(real, "title"),
    ];
    return [...hints, isField && before?.matches("label, span, b") ? textOf(before) : ""].join(" ").trim();
  }

  function columnOf(element: Element): string {
    const cell = element.closest("td");
    const heads = cell?.closest("table")?.rows[0];
    return cell && heads?.querySelector("th") ? textOf(heads.cells[cell.cellIndex]) : "";
  }

  /** The buttons of a field's form. Where there is no form, those of the nearest box around it that has any. */
  function sendersOf({ form }: Partial<HTMLInputElement>, chain: Element[]): number[] {
    const scope = chain.find((box) => buttons.some((button) => button.chain.includes(box)));
    return buttons
      .filter((button) => {
        const buttonForm = (button.element as HTMLButtonElement).form;
        return form && buttonForm ? buttonForm === form : scope !== undefined && button.chain.includes(scope);
      })
      .map((button) => found.indexOf(button));
  }

  const controls = found.map(({ element, role, section, chain }, index): Omit<Control, "frame"> => {
    const real = (element instanceof HTMLLabelElement && element.control) || element;
    const input = real as Partial<HTMLInputElement>;
    const isField = ["textbox", "select", "checkbox", "radio"].includes(role);
    return {
      index,
      role,
      name: nameOf(element, real, isField),
      hint: hintOf(element, real, isField),
      column: columnOf(element),
      section,
      type: input.type ?? "",
      value: String(input.value ?? ""),
      href: element instanceof HTMLAnchorElement ? element.href : "",
      options: real instanceof HTMLSelectElement ? [...real.options].map(({ label }) => label) : [],
      group: attributeOf(real, "name"),
      on: real.matches(ON),
      disabled: real.matches(":disabled, [aria-disabled=true]"),
      required: real.matches(":required, [aria-required=true]"),
      senders: isField ? sendersOf(input, chain) : [],
      around: chain.flatMap((box) => {
        const span = spans.get(box);
        return span ? [span] : [];
      }),
      ...(real instanceof HTMLSelectElement &&
        real.value !== "" && { value: real.selectedOptions[0]?.label }),
    };
  });
  return {
    view: { text, blocks, rows, controls, modal: modal !== undefined },
    elements: found.map(({ element }) => element),
  };
}
