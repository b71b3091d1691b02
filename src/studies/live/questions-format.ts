import * as v from "valibot";
import { between, list, text, whole } from "../../record/formats/fields.ts";
import { described } from "../../record/formats/scenario-fields.ts";

const Id = v.pipe(
  v.union([v.string(), v.number()]),
  v.transform(String),
  v.regex(/^[A-Za-z\d][\w-]{0,39}$/, "is not up to 40 letters, digits, - and _"),
);

const Question = v.strictObject({
  id: v.optional(
    described(Id, "A short name, which labels its answer and files. Default: q1, q2 and so on."),
  ),
  ask: described(text(4000), "The question, in the words that the subject is given."),
  lift: v.optional(
    described(v.boolean(), "True for the one question that is also asked with the web off."),
    false,
  ),
  control: v.optional(
    described(v.boolean(), "True for the last question, whose right answer is no candidates."),
    false,
  ),
});

const Targets = v.strictObject({
  useful: v.optional(described(whole(0, 10), "The fewest useful candidates among the first ten."), 4),
  precision: v.optional(described(between(0, 1), "The lowest share of candidates that are useful."), 0.5),
  usefulness: v.optional(described(between(1, 10), "The lowest score for an answer, from 1 to 10."), 6),
  providerCalls: v.optional(described(whole(0, 20), "The most provider calls for a question."), 2),
});
export type Targets = v.InferOutput<typeof Targets>;

export const QuestionsFile = v.strictObject({
  format: v.optional(described(v.literal(1), "The version of this format, 1.")),
  warehouse: v.optional(described(text(4096), "Your own records: a CSV file, from the folder of this file.")),
  web: v.optional(
    described(v.union([v.boolean(), v.picklist(["on", "off"])]), "On, or off to search only the warehouse."),
  ),
  targets: v.optional(described(Targets, "What each answer should reach. The gates cannot be changed."), {}),
  questions: described(list(Question, 2, 50), "Five real questions, then the control, each with `ask`."),
});
export type Question = v.InferOutput<typeof Question> & { id: string };
