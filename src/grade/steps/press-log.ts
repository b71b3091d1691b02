import { fieldsOf, labelOf } from "../browser/forms.ts";
import type { Control, View } from "../browser/view.ts";
import { type ExpectedCall, isWrite, wasAnswered } from "./call-matching.ts";
import type { SeenCall } from "./sandbox.ts";

/** What pdesk has typed and pressed during one step, and which API calls each press led to. */
export interface PressLog {
  /** An `action` is what the step asks for, a `way` only leads somewhere, and a `guess` may do anything. */
  pressing(kind: "action" | "way" | "guess", control: Control, view: View): void;
  /** Whether a form with this label has made a wanted call. Sent twice, it would make calls seem to be in order. */
  isSpent(label: string): boolean;
  /** The forms whose buttons were pressed, and of those the ones that made a wanted call. */
  forms(): { pressed: string[]; decisive: string[] };
  typing(field: Control): void;
  /** Whether pdesk has typed into a field with this label since it last sent one. A page of results has it filled in too. */
  isUnsent(label: string): boolean;
  /** The index of the first call after the latest press of an `action`. */
  lastPress(): number;
  /** Whether anything has been changed through the API since the first press. */
  hasWritten(): boolean;
  /** The first guess that changed something through the API. */
  strayPress(): { control: string; operation: string } | undefined;
}

interface Press {
  kind: Parameters<PressLog["pressing"]>[0];
  name: string;
  form: string;
  labels: string[];
  /** Its calls are those from here to the next press. */
  from: number;
}

/** `calls` grows while the app is driven. */
export function pressLog(calls: readonly SeenCall[], wanted: readonly ExpectedCall[]): PressLog {
  const presses: Press[] = [];
  const unsent = new Set<string>();
  const madeBy = ({ from }: Press, index: number): SeenCall[] => calls.slice(from, presses[index + 1]?.from);
  const isWanted = (call: SeenCall): boolean => wanted.some((each) => wasAnswered(each, call));
  const decisive = (): Press[] =>
    presses.filter(
      (press, index) =>
        press.kind === "action" && madeBy(press, index).some((call) => isWanted(call) && isWrite(call)),
    );
  return {
    pressing(kind, control, view) {
      const senders = view.controls.filter(
        ({ index, frame }) => frame === control.frame && control.senders.includes(index),
      );
      const labels = [control, ...senders].flatMap((each) => [
        formOf(each, view),
        ...fieldsOf(view, each).map(labelOf),
      ]);
      presses.push({ kind, name: control.name, form: formOf(control, view), labels, from: calls.length });
      for (const label of labels) unsent.delete(label);
    },
    typing: (field) => void unsent.add(labelOf(field)),
    isUnsent: (label) => unsent.has(label),
    isSpent: (label) => decisive().some(({ labels }) => labels.includes(label)),
    forms: () => ({ pressed: presses.map(({ form }) => form), decisive: decisive().map(({ form }) => form) }),
    lastPress: () => presses.findLast(({ kind }) => kind === "action")?.from ?? 0,
    hasWritten: () => calls.slice(presses[0]?.from ?? calls.length).some(isWrite),
    strayPress() {
      for (const [index, press] of presses.entries()) {
        const write =
          press.kind === "guess" && madeBy(press, index).find((call) => isWrite(call) && !isWanted(call));
        if (write) return { control: press.name, operation: write.operation };
      }
      return undefined;
    },
  };
}

/** Tells a button from one of the same name at another step of a wizard. */
export function formOf(button: Control, view: View): string {
  return [button, ...fieldsOf(view, button)].map(labelOf).join("\n");
}
