import * as v from "valibot";
import { Review } from "../../record/formats/review.ts";
import { usageError } from "../../system/error.ts";

/** Where a control of the page is kept in a review. `*` stands for the id of an outcome, a failure or a finding. */
const FIELDS = {
  status: { at: ["outcomes", "*", "status"], holds: "choice" },
  agentsFault: { at: ["outcomes", "*", "agentsFault"], holds: "tick" },
  outcomeNote: { at: ["outcomes", "*", "note"], holds: "text" },
  ruling: { at: ["causes", "*", "ruling"], holds: "choice" },
  causeNote: { at: ["causes", "*", "note"], holds: "text" },
  finding: { at: ["findings", "*", "ruling"], holds: "choice" },
  findingNote: { at: ["findings", "*", "note"], holds: "text" },
  choiceFit: { at: ["fit", "choice"], holds: "choice" },
  targetFit: { at: ["fit", "target"], holds: "choice" },
  fitNote: { at: ["fit", "note"], holds: "text" },
  built: { at: ["people", "built"], holds: "line" },
  ran: { at: ["people", "ran"], holds: "line" },
  judged: { at: ["people", "judged"], holds: "line" },
  caveats: { at: ["caveats"], holds: "text" },
  clock: { at: ["clockStoppedAt"], holds: "time" },
} as const;

export type Field = keyof typeof FIELDS;
const FIELD_NAMES = Object.keys(FIELDS) as Field[];

/** What a control should hold, and what it held when the reviewer began to change it. Empty text takes a mark back. */
export const Change = v.object({
  field: v.picklist(FIELD_NAMES),
  id: v.optional(v.string(), ""),
  base: v.string(),
  /** An earlier value from the same tab, which has had no answer and so may have been saved. */
  sent: v.optional(v.string()),
  value: v.string(),
});

export type Change = v.InferOutput<typeof Change>;
type Tree = { [key: string]: unknown };

/** The part of a review that a field belongs to, such as `outcomes`. */
export function partOf(field: Field): (typeof FIELDS)[Field]["at"][0] {
  return FIELDS[field].at[0];
}

/** What each control holds, by its field and id with a space between them. */
export function fieldValues(review: Review): Record<string, string> {
  const entries = FIELD_NAMES.flatMap((field) => {
    const [part, below] = FIELDS[field].at;
    const ids = below === "*" ? Object.keys(review[part] as Tree) : [""];
    return ids.map((id) => [`${field} ${id}`, valueAt(review, field, id)]);
  });
  return Object.fromEntries(entries);
}

/**
 * The one rule that keeps entries from being lost: a change replaces only the value that it was based on. Over a newer
 * choice or time it does nothing, and a newer text is kept beside it. So a change may arrive twice, or late.
 */
export function applied(review: Review, { field, id, base, sent, value }: Change): Review {
  const { at, holds } = FIELDS[field];
  const saved = valueAt(review, field, id);
  const separator = holds === "text" ? "\n" : holds === "line" ? "; " : undefined;
  const isCurrent = saved === base || saved === sent;
  const text = isCurrent ? value : separator ? keepingBoth(saved, base, value, separator) : saved;
  if (text === saved) return review;
  const stored = {
    text,
    line: text,
    choice: text || null,
    tick: text !== "",
    time: text ? Number(text) : null,
  };
  const path = at.map((key) => (key === "*" ? id : key));
  const parsed = v.safeParse(Review, withValue(review, path, stored[holds]));
  if (parsed.success) return parsed.output;
  throw usageError("bad_request", `${parsed.issues[0].message}.`, "Change it, and it will be saved.");
}

function keepingBoth(saved: string, base: string, value: string, separator: string): string {
  // This tab's earlier text was put beside another's, and the reviewer has gone on typing.
  if (base && saved.endsWith(separator + base)) return saved.slice(0, -base.length) + value;
  if (saved.startsWith(value) || saved.endsWith(separator + value)) return saved;
  return value.startsWith(saved) ? value : saved + separator + value;
}

function valueAt(review: Review, field: Field, id: string): string {
  let value: unknown = review;
  for (const key of FIELDS[field].at) value = (value as Tree | undefined)?.[key === "*" ? id : key];
  return value === null || value === undefined || value === false ? "" : String(value);
}

function withValue(tree: unknown, [key, ...rest]: readonly string[], value: unknown): unknown {
  if (key === undefined) return value;
  return { ...(tree as Tree), [key]: withValue((tree as Tree | undefined)?.[key], rest, value) };
}
