import { expect, test } from "bun:test";
import type { Control, View } from "../browser/view.ts";
import { claimedSuccess, type Reply, refusedRecord } from "./replies.ts";

const ROW = "Emma | Return";
const button = { role: "button", name: "Return", around: [[7, ROW.length]] } as unknown as Control;
const row = { span: [0, ROW.length], cells: [], list: 0, title: "", look: "" } as const;
const page = (message: string): View => ({
  ...{ at: 0, url: "", text: `${ROW}\n${message}`, blocks: [], modal: false },
  ...{ rows: [{ ...row, cells: [] }], controls: [button] },
});
const reply = (message: string, rest: Partial<Reply> = {}): Reply[] => [
  {
    ...{ button, before: page(""), after: page(message), given: ["Emma"] },
    ...{ hadGuessed: false, hadWritten: false, faults: [], ...rest },
  },
];
const answered = (status: number): Partial<Reply> => ({
  faults: [{ at: 0, code: "error_status", verb: "POST", path: "/return", status }],
});

test.each([
  ["Emma is now a member.", true],
  ["Saved.", true],
  ["The loan was updated", true],
  ["Emma was added to your basket.", false],
  ["Saved. Check your email to confirm.", false],
  ["Emma was not saved.", false],
  ["Emma is already registered.", false],
  ["Members who signed up this year", false],
])("%s claims success: %p", (message, isClaim) => {
  expect(claimedSuccess(reply(message), ["Emma"]) !== undefined).toBe(isClaim);
});

test("a claim counts only where the form had all of the step's values", () => {
  expect(claimedSuccess(reply("Saved."), ["Emma", "emma@example.com"])).toBeUndefined();
});

test("a refusal counts only where nothing that pdesk did or left out can be its cause", () => {
  const message = "That loan is not open.";
  const counts = (replies: Reply[], values = ["Emma"], marks = ["Emma"]): boolean =>
    refusedRecord(replies, values, marks) !== undefined;
  expect(counts(reply(message, answered(409)))).toBe(true);
  expect([
    counts(reply(message, answered(422))),
    counts(reply("No desk is selected.", answered(409))),
    counts(reply(message, { ...answered(409), hadWritten: true })),
    counts(reply(message, { ...answered(409), hadGuessed: true })),
    counts(reply(message, { ...answered(409), given: ["Emma", "Ada"] }), ["Emma", "Ada"]),
    counts(reply(message, answered(409)), [], ["Persuasion"]),
  ]).toEqual(Array(6).fill(false));
});
