import { encloses } from "../browser/rows.ts";
import { describePageFault, type PageFault } from "../browser/traffic.ts";
import { type Control, isField, mentions, proseOf, type Row, type View } from "../browser/view.ts";
import { excerpt } from "../excerpt.ts";

const LONGEST_MESSAGE = 200;
const DONE = "added|saved|created|registered|signed up|placed|booked|recorded|updated|lent|returned|done";
const SUCCEEDED = new RegExp(
  String.raw`\bsuccess(ful(ly)?)?\b|\b(is now|(was|ha(s|ve) been) (${DONE}))\b|^\W*(\S+ ){0,4}(${DONE})[.!]`,
  "i",
);
const NEGATIVE = /\b(not?|never|nothing|cannot|unable|already|unknown|invalid|fail\w*|error)\b|n['’]t\b/i;
/** Words of a message that leaves something to be done, by the user or by the app. */
const UNFINISHED =
  /\?|\b(will|if|once|when|until|first|again|next|please|ready|cart|basket|draft|list|pending|later|offline|local\w*|queue\w*|sync\w*|confirm\w*|verif\w*|review\w*|approv\w*|select\w*|cho+se\w*|enter|retry|reload|refresh)\b/i;
const GOES_ON = /\b(confirm|continue|proceed|next step|finish|submit|save|send|check ?out|anyway|yes)\b/i;
/** How an app says that a record is missing or in another state, as against a form that lacks something. */
const WRONG_RECORD = [404, 409, 410];

/** One press of a step's own button, and what the page made of it. */
export interface Reply {
  button: Control;
  before: View;
  /** The page once it had come to rest. */
  after: View;
  /** The step's values that had been entered by then, and its marks. */
  given: string[];
  /** Whether pdesk had made up a value by then. */
  hadGuessed: boolean;
  /** Whether any press so far, this one included, had changed something through the API. */
  hadWritten: boolean;
  faults: PageFault[];
}

/** A sentence on the first press that the page said had worked. `values` are those that the step gives to fill in. */
export function claimedSuccess(replies: readonly Reply[], values: readonly string[]): string | undefined {
  for (const reply of replies.filter((each) => isLastWord(each, values) && each.faults.length === 0)) {
    const lines = messagesIn(reply);
    const claim = lines.find((line) => SUCCEEDED.test(line) && !NEGATIVE.test(line));
    if (claim && !lines.some((line) => UNFINISHED.test(line)))
      return `After "${reply.button.name}" the page said "${excerpt(claim)}".`;
  }
  return undefined;
}

/** A sentence on the first press that the app turned down as if it were for some other record. */
export function refusedRecord(
  replies: readonly Reply[],
  values: readonly string[],
  marks: readonly string[],
): string | undefined {
  // Whatever else pdesk enters, such as a name that was to be picked from a list, may be what the app cannot find.
  if (values.some((value) => !marks.includes(value))) return undefined;
  for (const reply of replies.filter(
    (each) => isLastWord(each, values) && !each.hadGuessed && isRecordsOwn(each, marks),
  )) {
    const lines = messagesIn(reply);
    const message = lines.find((line) => NEGATIVE.test(line));
    const refusal = reply.faults.find(
      (fault) => fault.code === "error_status" && fault.verb !== "GET" && WRONG_RECORD.includes(fault.status),
    );
    if (message && refusal && !lines.some((line) => UNFINISHED.test(line)))
      return `The record's own "${reply.button.name}" did not work: ${describePageFault(refusal)}, and the page said "${excerpt(message)}".`;
  }
  return undefined;
}

/** Whether the app had been given all that the step has to give, changed nothing, and offered no further step. */
function isLastWord({ before, after, given, hadWritten }: Reply, values: readonly string[]): boolean {
  // A step may give a name both whole and in parts, and a number for a record that it also names.
  const words = values.flatMap((value) => value.split(/\s+/)).filter((word) => /\p{L}/u.test(word));
  const goesOn = after.controls.some(
    ({ name }) => GOES_ON.test(name) && !before.controls.some((other) => other.name === name),
  );
  return (
    !hadWritten &&
    !after.modal &&
    !goesOn &&
    words.every((word) => given.some((value) => mentions(value, word)))
  );
}

/** Whether the button stands in the record's row, with no field, and is the only one of its name that does. */
function isRecordsOwn({ button, before }: Reply, marks: readonly string[]): boolean {
  const isIn = (row: Row, { around: [own] }: Control): boolean =>
    own !== undefined && encloses(row.span, own);
  const isOwn = (control: Control): boolean => {
    const [row] = before.rows
      .filter((each) => isIn(each, control))
      .toSorted((a, b) => a.span[1] - a.span[0] - (b.span[1] - b.span[0]));
    return (
      row !== undefined &&
      marks.every((mark) => mentions(before.text.slice(...row.span), mark)) &&
      !before.controls.some((other) => isField(other) && isIn(row, other))
    );
  };
  const alike = before.controls.filter(({ name }) => name === button.name);
  return marks.length > 0 && isOwn(button) && alike.filter(isOwn).length === 1;
}

/** The lines that the press brought up, other than the rows of lists and the names of controls. */
function messagesIn({ before, after }: Reply): string[] {
  const rows = after.rows.map(({ span }) => after.text.slice(...span));
  return proseOf(after)
    .split("\n")
    .map((line) => line.trim())
    .filter((line) => line.length <= LONGEST_MESSAGE && !before.text.includes(line))
    .filter((line) => !rows.some((row) => row.includes(line)));
}
