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
  const onTheirPage = belongsElsewhere(view.url, marks);
  const moves = view.controls.flatMap((control): Move[] => {
    if (isField(control)) return fieldMoves(view, control, goal, marks);
    const move = (kind: Move["kind"], rank: number): Move[] => {
      const place = kind === "way" && control.role === "link" && !/#$|^javascript/.test(control.href);
      return [{ key: place ? control.href : keyOf(view, control), kind, control, rank }];
    };
    if (
      view.modal &&
      CLOSES.test(control.name) &&
      !goal.action?.(control, view) &&
      !/\b(order|job)\b/i.test(control.name)
    )
      return move("way", 0.5);
    const target = URL.parse(control.href);
    if (target && target.protocol !== "javascript:" && !isOwn(target)) return [];
    if ((isHazard(view, control) && !goal.dares?.test(control.name)) || goal.avoids?.(control, view))
      return [];
    const whose = belonging(view, control, marks);
    if (whose === "theirs") return [];
    const bonus = whose === "ours" ? 1 : 0;

    const action = onTheirPage ? 0 : (goal.action?.(control, view) ?? 0);
    if (control.disabled) return action > 0 && awaitsInput(view, goal, control) ? move("action", action) : [];
    if (action > 0 && !(control.on && control.role === "disclosure")) return move("action", action + bonus);
    if (view.modal && AGREES.test(control.name)) return move("action", 1);
    if (control.on || ELSEWHERE.test(`${control.name} ${control.href}`)) return [];
    const leads = goal.leads.test(control.name) || goal.leads.test(target?.pathname.split("/").at(-1) ?? "");
    const named = marks.ours.some((mark) => mentions(`${control.name} ${control.href}`, mark));
    const rank = Math.max(leads ? 5 : 0, named ? 4 : 0, ONWARD.test(control.name) ? LIKELY : 0);
    return move("way", rank > 0 ? rank + bonus : (control.role === "button" ? 1 : 2) + bonus / 2);
  });
  return moves.sort((a, b) => b.rank - a.rank);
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

function awaitsInput(view: View, goal: Goal, button: Control): boolean {
  const own = fieldsOf(view, button);
  const lacking = [
    answerField(view, goal, button),
    ...gaps(view, button, true).filter(({ control }) => control.role !== "textbox"),
  ];
  return lacking.some((choice) => choice && own.includes(choice.control));
}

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

function belonging(view: View, control: Control, { ours, theirs }: Marks): "ours" | "theirs" | undefined {
  const { found, length } = nearestMarks(view, control, [...ours, ...theirs]);
  const mine = found.filter((mark) => ours.includes(mark)).length;
  if (found.length === 0 || (mine > 0 && mine < found.length)) return undefined;
  return mine > 0 ? "ours" : length < ROW_LENGTH && length < view.text.length / 2 ? "theirs" : undefined;
}

function belongsElsewhere(url: string, { ours, theirs }: Marks): boolean {
  return theirs.some((mark) => mentions(url, mark)) && !ours.some((mark) => mentions(url, mark));
}
