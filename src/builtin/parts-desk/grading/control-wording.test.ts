import { expect, test } from "bun:test";
import { answerField } from "../../../grade/browser/forms.ts";
import type { Goal } from "../../../grade/browser/goal.ts";
import type { Control, View } from "../../../grade/browser/view.ts";
import { strays, VIN_FIELD } from "./control-wording.ts";

function control(index: number, role: Control["role"], name: string, senders: number[] = []): Control {
  const texts = { hint: "", column: "", section: "", type: "", value: "", href: "", group: "" };
  const states = { on: false, disabled: false, required: false };
  return { ...texts, ...states, frame: 0, index, role, name, senders, options: [], around: [] };
}

function viewOf(...controls: Control[]): View {
  return { at: 0, url: "", text: "", blocks: [], modal: false, controls };
}

test.each([
  ["Check the invoice", "Find a car, RO or VIN", [0], false],
  ["Continue", "Filter by VIN", [0], false],
  ["Check prices", "VIN", [0, 2], false],
  ["Create an order for this job", "Notes", [0], false],
  ["Add all parts to cart", "Notes", [0], false],
  ["Check", "VIN", [0, 2], true],
  ["Find parts and prices", "VIN", [0], true],
  ["Search", "Search a VIN", [0], true],
  ["New repair order", "Notes", [0], true],
  ["Add part", "Notes", [0], true],
])("whether %p beside the field %p goes back to an earlier stage", (name, label, senders, expected) => {
  const button = control(0, "button", name);
  expect(strays(button, viewOf(button, control(1, "textbox", label, senders)))).toBe(expected);
});

test("a VIN goes into the field that asks for one before a filter that would take one", () => {
  const [filter, field] = [control(0, "textbox", "Search jobs by VIN"), control(1, "textbox", "VIN")];
  const goal: Goal = {
    instruction: "",
    isReached: () => false,
    leads: /job/,
    answer: (label) => (VIN_FIELD.test(label) ? "a VIN" : undefined),
  };
  expect(answerField(viewOf(filter, field), goal)?.control).toBe(field);
});
