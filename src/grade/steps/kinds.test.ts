import { expect, test } from "bun:test";
import { EvidenceStep } from "../../record/formats/scenario-step.ts";
import { KEY_RULES } from "./kinds.ts";

test("the schema, and so the manual, lists a step's keys in the order in which they take effect", () => {
  expect(Object.keys(EvidenceStep.entries)).toEqual([...KEY_RULES.map(([key]) => key), "timeoutSeconds"]);
});
