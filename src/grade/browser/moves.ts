import { answerField, fieldsOf, gaps } from "./forms.ts";
import type { Goal, Marks } from "./goal.ts";
import { type Control, isField, keyOf, mentions, nearestMarks, surroundings, type View } from "./view.ts";

const DESTRUCTIVE =
  /\b(delete|remove|cancel|reset|clear|discard|archive|reject|decline|revoke|rotate|(log|sign) ?out|disconnect|re-?install|uninstall|unsubscribe|shut ?down|quit|stop|start (over|again))\b|^\W*(print|download|export)|^[×✕✖x🗑−-]\W*$/iu;
/** Apps show off their verifier with buttons that send it bad events, which would muddle what the page shows. */
const SHOW_OFF =
  /forg(e|ing)|tamper|spoof|fake|replay|attack|bogus|unsigned|(bad|invalid|wrong)[ -](sig|webhook|event)|test (web)?hook|test (event|deliver)|send (a )?test|self.?test/i;
const AGREES = /^\W*(ok(ay)?|yes|confirm|continue|proceed|save|submit|done|got it)\b/i;
const ONWARD =
  /\b(next|continue|proceed|view|open|show|details?|more|expand|review|go to|get started|begin)\b|[→›»▸▶]/i;
const CLOSES = /^\W*(close|cancel|dismiss|back|no\b)|^[×✕✖x]/iu;
const ELSEWHERE = /\b(docs|documentation|help|about|settings|privacy)\b|\.(pdf|csv|json)\b/i;
/** A row or a card. A mark in anything longer may belong to a neighbour. */
const ROW_LENGTH = 500;

export interface Move {
  key: string;
  /** An `action` may do what the goal asks. A `way` may lead to where that is done. */
  kind: "action" | "way";
  control: Control;
  /** An option to select. */
  value?: string;
  rank: number;
}

/** Ways that rank below this are guesses. */
export const LIKELY = 3;

export function isUnsafe(text: string): boolean {
  return SHOW_OFF.test(text) || /\b(delete|remove|reset|erase)\b/i.test(text);
}

/** All that could be done next, best first. */
export function movesIn(view: View, goal: Goal, marks: Marks, isOwn: (url: URL) => boolean): Move[] {
  const moves = view.controls.flatMap((control): Move[] => {
    if (isField(control)) return fieldMoves(view, control, goal, marks);
    const rating = rate(view, control, goal, marks, isOwn);
    if (!rating) return [];
    // Two links to one address are one way.
    const isAddress =
      rating.kind === "way" && control.role === "link" && !/#$|^javascript/.test(control.href);
    return [{ key: isAddress ? control.href : keyOf(view, control), control, ...rating }];
  });
  return moves.sort((a, b) => b.rank - a.rank);
}

/** What pressing a button, a link or the like is worth. Undefined for one that is to be left alone. */
function rate(
  view: View,
  control: Control,
  goal: Goal,
  marks: Marks,
  isOwn: (url: URL) => boolean,
): Pick<Move, "kind" | "rank"> | undefined {
  if (closesDialog(view, control, goal)) return { kind: "way", rank: 0.5 };
  if (leavesApp(control, isOwn)) return undefined;
  if (isHazard(view, control) && !goal.dares?.test(control.name)) return undefined;
  if (goal.avoids?.(control, view)) return undefined;
  const record = recordOf(view, control, marks);
  if (record === "theirs") return undefined;
  const bonus = record === "ours" ? 1 : 0;

  const rank = isOtherRecordsPage(view.url, marks) ? 0 : (goal.action?.(control, view) ?? 0);
  if (control.disabled)
    return rank > 0 && awaitsInput(view, goal, control) ? { kind: "action", rank } : undefined;
  if (rank > 0 && !(control.on && control.role === "disclosure"))
    return { kind: "action", rank: rank + bonus };
  if (view.modal && AGREES.test(control.name)) return { kind: "action", rank: 1 };
  if (control.on || ELSEWHERE.test(`${control.name} ${control.href}`)) return undefined;
  if (goal.favours?.(control, view)) return { kind: "way", rank: 7 };
  return { kind: "way", rank: wayRank(control, goal, marks, bonus) };
}

function wayRank({ name, href, role }: Control, { leads }: Goal, { ours }: Marks, bonus: number): number {
  if (leads.test(name) || leads.test(URL.parse(href)?.pathname.split("/").at(-1) ?? "")) return 5 + bonus;
  if (ours.some((mark) => mentions(`${name} ${href}`, mark))) return 4 + bonus;
  if (ONWARD.test(name)) return LIKELY + bonus;
  return (role === "button" ? 1 : 2) + bonus / 2;
}

/** "Cancel order" in a dialog does more than close it. */
function closesDialog(view: View, control: Control, goal: Goal): boolean {
  return (
    view.modal &&
    CLOSES.test(control.name) &&
    !goal.action?.(control, view) &&
    !/\b(order|job)\b/i.test(control.name)
  );
}

function leavesApp({ href }: Control, isOwn: (url: URL) => boolean): boolean {
  const target = URL.parse(href);
  return target !== null && target.protocol !== "javascript:" && !isOwn(target);
}

/** A field with no button is sent with Enter, and a list of records may be a drop-down. */
function fieldMoves(view: View, control: Control, goal: Goal, { ours }: Marks): Move[] {
  const key = keyOf(view, control);
  if (control.role === "textbox")
    return answerField(view, goal)?.control === control && !goal.wasSent?.(control)
      ? [{ key, kind: "action", control, rank: 0.5 }]
      : [];
  const value = control.options.find((label) => ours.some((mark) => mentions(label, mark)));
  return value && value !== control.value ? [{ key, kind: "way", control, value, rank: 4 }] : [];
}

/** Whether a disabled button has a field that could still be filled in, and so may be waiting for it. */
function awaitsInput(view: View, goal: Goal, button: Control): boolean {
  const own = fieldsOf(view, button);
  const lacking = [
    answerField(view, goal, button),
    ...gaps(view, button, true).filter(({ control }) => control.role !== "textbox"),
  ];
  return lacking.some((choice) => choice && own.includes(choice.control));
}

/** Whether pressing it may destroy something, or send the app a made-up event. */
function isHazard(view: View, control: Control): boolean {
  const own = `${control.name} ${control.hint} ${URL.parse(control.href)?.pathname ?? ""}`;
  // The name of a clickable row is all of its text, its own buttons included.
  const isRow = control.role === "clickable" && control.name.length > 40;
  if (!isRow && (DESTRUCTIVE.test(control.name) || isUnsafe(own))) return true;
  if (
    control.role !== "button" ||
    !/^\W*(send|try|test|run|fire|simulate)\W*( one| it)?$/i.test(control.name)
  )
    return false;
  const near = [control.section, ...surroundings(view, control).filter(({ length }) => length < ROW_LENGTH)];
  return fieldsOf(view, control).length === 0 && near.some((text) => SHOW_OFF.test(text));
}

/** Which record a control stands beside, where its surroundings tell. */
function recordOf(view: View, control: Control, { ours, theirs }: Marks): "ours" | "theirs" | undefined {
  const { found, length } = nearestMarks(view, control, [...ours, ...theirs]);
  const mine = found.filter((mark) => ours.includes(mark)).length;
  if (found.length === 0 || (mine > 0 && mine < found.length)) return undefined;
  if (mine > 0) return "ours";
  return length < ROW_LENGTH && length < view.text.length / 2 ? "theirs" : undefined;
}

function isOtherRecordsPage(url: string, { ours, theirs }: Marks): boolean {
  return theirs.some((mark) => mentions(url, mark)) && !ours.some((mark) => mentions(url, mark));
}
