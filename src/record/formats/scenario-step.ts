import * as v from "valibot";
import { described, oneOrMore, Scalar, seconds, Text, VariableName } from "./scenario-fields.ts";

const Status = v.union([
  v.pipe(
    v.number(),
    v.integer("is not a whole number"),
    v.minValue(100, "is below 100"),
    v.maxValue(599, "is above 599"),
  ),
  v.pipe(v.string(), v.regex(/^[1-5](\d\d|[xX]{2})$/, "is neither a status nor a class such as 2xx")),
]);

const Call = v.union([
  Text,
  v.strictObject({
    operation: described(
      oneOrMore(Text),
      'An operationId, or a verb and path such as "GET /orders/{id}". Any one of a list will do.',
    ),
    status: v.optional(
      described(oneOrMore(Status), "A status, a class such as 4xx, or a list. Default: 2xx."),
    ),
    with: v.optional(
      described(v.record(Text, Scalar), 'Fields that its query or body must have. "*" stands for any value.'),
    ),
  }),
]);

const Webhook = v.strictObject({
  path: described(
    v.pipe(v.string(), v.regex(/^\//, "does not start with /")),
    "The app's path for deliveries.",
  ),
  secret: described(
    VariableName,
    "The name of the variable, printed by setup, that holds the signing secret.",
  ),
  scheme: described(Text, "How deliveries are signed: standard, svix, stripe, github or sandbox."),
  headerPrefix: v.optional(described(Text, "For the standard scheme: what its header names start with.")),
  keyEncoding: v.optional(described(Text, "How the secret spells the key: utf8, base64 or hex.")),
  headers: v.optional(described(v.record(Text, Scalar), "Headers to send with each delivery.")),
  event: v.optional(
    described(v.record(v.string(), v.unknown()), "The event to send. Default: a plain sample."),
  ),
});

const Words = oneOrMore(Text);
const Phrases = oneOrMore(v.union([Text, v.number()]));

/** One step of an outcome's evidence. Its keys take effect in this order. */
export const EvidenceStep = v.strictObject({
  prepare: v.optional(
    described(Text, "A shell command that sets the scene. What it prints becomes variables."),
  ),
  as: v.optional(described(VariableName, "A prefix for those variables: with book, id becomes book_id.")),
  run: v.optional(
    described(Text, "A shell command to run in the app's folder. Its output stands for the page."),
  ),
  open: v.optional(
    described(v.pipe(v.string(), v.regex(/^\//, "does not start with /")), "A path of the app to open."),
  ),
  fill: v.optional(
    described(
      v.record(Text, Scalar),
      'What to enter, by words of the field\'s label, such as "email|address".',
    ),
  ),
  press: v.optional(described(Words, "A word of the button to press, or a list with the likeliest first.")),
  for: v.optional(described(Words, "Text that tells the row or record to act on from the others.")),
  via: v.optional(described(Words, "Words of the tabs and links that may lead there.")),
  webhook: v.optional(
    described(Webhook, "A probe of the app's receiver, with a path, a secret and a scheme."),
  ),
  calls: v.optional(
    described(
      oneOrMore(Call),
      "API calls that must be seen in this order: each a name, or {operation, status, with}.",
    ),
  ),
  never: v.optional(described(oneOrMore(Call), "API calls that must not be seen, written as in calls.")),
  text: v.optional(described(Phrases, "Text that the page must show, or a list that it must show at once.")),
  absent: v.optional(described(Phrases, "Text that the page must not show.")),
  notBeside: v.optional(
    described(Phrases, "Text that must not be in the shortest stretch of the page that holds all of text."),
  ),
  command: v.optional(described(Text, "A shell command of your own that must exit with 0.")),
  script: v.optional(described(Text, "A TypeScript file that is handed the browser and the evidence.")),
  timeoutSeconds: v.optional(seconds("each command or script of the step may take")),
});

export type EvidenceStep = v.InferOutput<typeof EvidenceStep>;
export type CallPattern = v.InferOutput<typeof Call>;
export type WebhookStep = v.InferOutput<typeof Webhook>;
