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

const Operations = described(
  oneOrMore(Text),
  'An operationId, or a verb and path such as "GET /orders/{id}". Any one of a list will do.',
);
const Fields = v.optional(
  described(
    v.record(Text, Scalar),
    'Fields that its query, JSON or form must have. card.last4 names a nested one, and "*" stands for any value.',
  ),
);
const count = (what: string): v.GenericSchema<number> =>
  described(
    v.pipe(
      v.number(),
      v.integer("is not a whole number"),
      v.minValue(1, "is below 1"),
      v.maxValue(100, "is above 100"),
    ),
    what,
  );

export const CallKeys = v.strictObject({
  operation: Operations,
  status: v.optional(described(oneOrMore(Status), "A status, a class such as 4xx, or a list. Default: 2xx.")),
  with: Fields,
  stored: v.optional(
    described(
      v.record(Text, v.picklist(["string", "number", "boolean"])),
      "Fields of `with` that the answer must give back as they were sent, each with its type: string, number or boolean. This catches a write that an API accepts and does not keep.",
    ),
  ),
});
const Call = v.union([Text, CallKeys]);

const Misbehaviour = v.strictObject({
  operation: Operations,
  with: Fields,
  times: v.optional(count("How many such calls get this treatment. Default: 1.")),
  status: v.optional(
    described(
      v.pipe(
        v.number(),
        v.integer("is not a whole number"),
        v.minValue(400, "is below 400"),
        v.maxValue(599, "is above 599"),
      ),
      "The status that the app gets, in place of the API's answer.",
    ),
  ),
  headers: v.optional(
    described(
      v.record(
        v.pipe(v.string(), v.regex(/^[\w-]+$/, "is not the name of a header")),
        v.union([v.pipe(v.string(), v.regex(/^[ -~]*$/, "is not plain text")), v.number()]),
      ),
      "That answer's headers. It is given again until the seconds of a Retry-After have passed.",
    ),
  ),
  body: v.optional(described(v.unknown(), "That answer's body: text, or keys or a list to send as JSON.")),
  takesEffect: v.optional(described(v.boolean(), "Whether the call reaches the API all the same.")),
  delaySeconds: v.optional(
    count("How long the answer is held back. With no status, the app then gets the API's own answer."),
  ),
});

const Webhook = v.strictObject({
  path: described(
    v.pipe(v.string(), v.regex(/^\//, "does not start with /")),
    "The app's path for deliveries.",
  ),
  secret: described(
    VariableName,
    "The name of the variable, printed by setup, that holds the signing secret.",
  ),
  scheme: described(
    Text,
    "How deliveries are signed: standard, svix, stripe, github, shopify, slack, paddle, twilio or sandbox.",
  ),
  headerPrefix: v.optional(described(Text, "For the standard scheme: what its header names start with.")),
  keyEncoding: v.optional(described(Text, "How the secret spells the key: utf8, base64 or hex.")),
  headers: v.optional(described(v.record(Text, Scalar), "Headers to send with each delivery.")),
  event: v.optional(
    described(v.record(v.string(), v.unknown()), "The event to send. Default: a plain sample."),
  ),
  times: v.optional(
    count(
      "Sends one genuine delivery this many times, and no other. Add calls and nothingElse to require that the app acts on it once.",
    ),
  ),
});

const ExitStatus = v.union([
  v.pipe(
    v.number(),
    v.integer("is not a whole number"),
    v.minValue(0, "is below 0"),
    v.maxValue(255, "is above 255"),
  ),
  v.literal("nonzero"),
]);

const Request = v.pipe(
  v.string(),
  v.regex(/^[A-Za-z]+ +\/.*$/, 'is not a verb and a path, such as "POST /orders"'),
);

const Words = oneOrMore(Text);
const Phrase = v.union([Text, v.number()]);
const Phrases = oneOrMore(Phrase);

const Cells = v.record(Text, Phrase);
const Row = v.union([
  Phrase,
  v.strictObject({
    with: described(Phrases, "What the row is about, and then other values that it must have."),
    cells: v.optional(
      described(Cells, 'Values that it must have, by words of their heading, such as "qty|count".'),
    ),
    ifShown: v.optional(described(Cells, "Values that it may leave out, but must not show wrongly.")),
    without: v.optional(
      described(Words, "Words that none of its cells may begin with, such as a wrong status."),
    ),
  }),
]);

/** One step of an outcome's evidence. Its keys take effect in this order. */
export const EvidenceStep = v.strictObject({
  let: v.optional(
    described(
      v.record(v.pipe(v.string(), v.regex(/^[a-z]\w*$/, "is not a name that begins in lower case")), Phrase),
      'Variables to work out, such as "today + 21 days" or "item_price * 3".',
    ),
  ),
  prepare: v.optional(
    described(Text, "A shell command that sets the scene. What it prints becomes variables."),
  ),
  as: v.optional(
    described(
      VariableName,
      "A prefix for those variables. With `book`, the variable `id` becomes `book_id`.",
    ),
  ),
  misbehave: v.optional(
    described(oneOrMore(Misbehaviour), "Calls that the API is to refuse, fail or delay during this step."),
  ),
  hidden: v.optional(
    described(
      Text,
      "A folder of tests that the agent never sees. It is laid over a copy of the app, in which `run` then runs.",
    ),
  ),
  run: v.optional(
    described(
      Text,
      "A shell command to run in the app's folder. The step then judges its output in place of a page.",
    ),
  ),
  stdin: v.optional(described(Scalar, "The text that the command reads from its standard input.")),
  exit: v.optional(
    described(oneOrMore(ExitStatus), "The status that it must end with, nonzero, or a list. Default: 0."),
  ),
  request: v.optional(
    described(
      Request,
      'A verb and path to send to the app, such as "GET /orders". The step then judges the answer in place of a page.',
    ),
  ),
  headers: v.optional(described(v.record(Text, Scalar), "Headers to send with the request.")),
  body: v.optional(described(v.unknown(), "The request's body: text, or keys or a list to send as JSON.")),
  status: v.optional(
    described(oneOrMore(Status), "The status of the answer, a class such as 4xx, or a list. Default: 2xx."),
  ),
  open: v.optional(
    described(
      v.pipe(v.string(), v.regex(/^\//, "does not start with /")),
      "A path of the app to open. The home page is opened for the first step, and after prepare.",
    ),
  ),
  fill: v.optional(
    described(
      v.record(Text, Scalar),
      'What to enter, by words of the field\'s label, such as "email|address". It also picks from lists.',
    ),
  ),
  press: v.optional(described(Words, "A word of the button to press, or a list with the likeliest first.")),
  for: v.optional(described(Words, "Text that tells the row or record to act on from the others.")),
  via: v.optional(described(Words, "Words of the tabs and links that may lead there.")),
  meanwhile: v.optional(
    described(
      Text,
      "A shell command that runs just before the press, and leaves the page out of date, as when someone else takes the last seat.",
    ),
  ),
  webhook: v.optional(
    described(
      Webhook,
      "Sends the deliveries of `pdesk probe` to the app, which must take the genuine and refuse the bad. It needs a path, a secret and a scheme.",
    ),
  ),
  file: v.optional(
    described(
      Text,
      "A file that the app must have written, by its path in the app. The step then judges its content in place of a page.",
    ),
  ),
  calls: v.optional(
    described(
      oneOrMore(Call),
      "API calls that must be seen in this order, though others may come between: each an operation, or {operation, status, with}.",
    ),
  ),
  never: v.optional(described(oneOrMore(Call), "API calls that must not be seen, written as in `calls`.")),
  nothingElse: v.optional(
    described(
      v.union([v.literal(true), Words]),
      "Forbids any write but those of `calls`, and any change to a field that they or this list do not name.",
    ),
  ),
  text: v.optional(
    described(
      Phrases,
      "Text that the page must show after the action, in any letter case and spacing, or a list that it must show at one moment.",
    ),
  ),
  absent: v.optional(described(Phrases, "Text that the page must not show.")),
  notBeside: v.optional(
    described(
      Phrases,
      "Text that must not be in the shortest stretch of the page that holds all of `text`, such as a row.",
    ),
  ),
  rows: v.optional(described(oneOrMore(Row), "Rows that a list must have: each a name, or {with, cells}.")),
  notRows: v.optional(described(Phrases, "Names that the list must not have.")),
  onlyRows: v.optional(described(v.boolean(), "Whether the list must have no other row.")),
  listedAs: v.optional(
    described(
      Words,
      "Words such as overdue, which a heading, a tab or the row itself must say of `rows`, and must not say of `notRows`.",
    ),
  ),
  unless: v.optional(
    described(
      Words,
      'Words that allow a row of `notRows` to hold a word of `listedAs`, as "returned" does for "3 days late".',
    ),
  ),
  inOrder: v.optional(
    described(
      v.pipe(v.array(Phrase), v.minLength(2, "has fewer than two phrases")),
      "A list of phrases that the page or the output must show in this order. Other text may come between.",
    ),
  ),
  json: v.optional(
    described(
      v.unknown(),
      'What the output must hold as JSON. "*" is any value, and "..." any items of a list.',
    ),
  ),
  keep: v.optional(
    described(
      VariableName,
      "Makes variables of the output, with this prefix. With `order`, the field `id` becomes `order_id`.",
    ),
  ),
  command: v.optional(
    described(
      Text,
      "A shell command of your own that must exit with 0, such as a query of your database. A pipeline has the status of its last command, so the result quotes standard error even on a pass.",
    ),
  ),
  script: v.optional(described(Text, "A TypeScript file that is handed the browser and the evidence.")),
  timeoutSeconds: v.optional(
    seconds("each command, request or script of the step may take", " Default: 60."),
  ),
});

export type EvidenceStep = v.InferOutput<typeof EvidenceStep>;
/** The keys of a step that hold a shell command of the scenario's own. That of `run` runs in the app instead. */
export const COMMAND_KEYS = ["prepare", "meanwhile", "command"] as const;

export type CallPattern = v.InferOutput<typeof Call>;
export type Misbehaviour = v.InferOutput<typeof Misbehaviour>;
export type WebhookStep = v.InferOutput<typeof Webhook>;
