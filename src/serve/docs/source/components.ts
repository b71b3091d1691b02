import { asArray, asObject, asText, parseJson } from "../../../system/json.ts";
import { componentText, LOOKS_ONLY, type Props } from "./component-text.ts";
import { type CodeMask, ELEMENTS, VOID_ELEMENTS, withoutStrayCells } from "./element-text.ts";
import { dedent, indent } from "./indentation.ts";

const DEEPEST = 64;
const LONGEST_INDENT = 200;
const TAB_LISTS = ["items", "values", "labels", "tabs"];
const DECORATION = /^(|Icon|Br|Divider|Spacer|Space|TOCInline)$/;

export interface ComponentContext {
  /** Whether HTML elements are JSX too. */
  jsx: boolean;
  code: CodeMask;
  /** The value of a `{…}` prop, where that is plain text. */
  evaluate(expression: string): string | undefined;
  /** The text of a component that is an imported file. */
  snippet(name: string, props: Props): string | undefined;
  unresolved(name: string, spelled: string): void;
  /** Whether a field's `path` is its name, as in Fern. In Mintlify it also says where the field goes. */
  pathIsName: boolean;
}

/** A JSX or HTML tag in Markdown. */
interface Tag {
  name: string;
  kind: "open" | "close" | "empty";
  start: number;
  end: number;
  /** Whether its line is a row of a Markdown table. */
  isInRow: boolean;
  /** Text, `true` for a bare attribute, or the source of a `{…}` expression. */
  props: Map<string, string | true | { expression: string }>;
}

const LONGEST_TAG = 50_000;
const TAG_START = /<(?<!\\<|\]\(<)(\/?)([A-Za-z][\w.-]*(?=[\s/>])|(?=>))/g;
const TABLE_ROW = /^[ \t]*\|.*/gm;
const TAG_END = /\s*(\/?)>/y;
const PROP_NAME = /\s*([\w:@.-]+)(\s*=\s*)?/y;
const PLAIN_VALUE = /"([^"]*)"|'([^']*)'|([^\s"'{}<>=]+?)(?=\s|\/?>)/y;
const SPREAD = /\s*(?=\{)/y;

/** Replaces components with Markdown, in text whose code is masked. */
export function flattenComponents(text: string, context: ComponentContext): string {
  const isComponent = ({ name }: Tag): boolean =>
    /^[A-Z]/.test(name) || (context.jsx && (name === "" || ELEMENTS.has(name)));
  const tags = scanTags(text).filter(isComponent);
  const closers = pairUp(tags);

  const render = (from: number, to: number, firstTag: number, depth: number, labels: string[]): string => {
    let output = "";
    let at = from;
    for (let index = firstTag, tag = tags[index]; tag && tag.start < to; tag = tags[++index]) {
      const closerIndex = closers.get(index);
      const closer = tags[closerIndex ?? -1];
      // `<TOKEN>` with no closing tag is a placeholder in a sentence.
      if (!closer && tag.kind !== "empty" && !VOID_ELEMENTS.has(tag.name)) continue;
      if (depth >= DEEPEST) {
        context.unresolved(tag.name, text.slice(tag.start, tag.end));
        break;
      }
      const end = (closer ?? tag).end;
      const lead = text.slice(Math.max(0, tag.start - LONGEST_INDENT), tag.start);
      const before = lead.slice(lead.lastIndexOf("\n") + 1);
      const block = /^[ \t]*$/.test(before) && /^[ \t]*(\n|$)/.test(text.slice(end, end + 200));
      const { props, computed } = propsOf(tag, context);
      const label = /Tab/.test(tag.name) ? labels.shift() : undefined;
      if (label && !props.label && !props.title && !props.value) props.label = label;
      const tabs = closer && /Tab/.test(tag.name) ? takeTabLabels(props) : [];
      const children = closer ? dedent(render(tag.end, closer.start, index + 1, depth + 1, tabs)) : "";
      const { shown: replacement, isWhole } = replace(
        tag.name,
        { props, computed },
        children,
        block,
        context,
      );
      if (!isWhole) context.unresolved(tag.name, text.slice(tag.start, tag.end));
      output += text.slice(at, tag.start);
      if (
        tag.isInRow &&
        !text.slice(tag.start, end).includes("\n") &&
        !context.code.show(replacement).includes("```")
      ) {
        output += replacement.replace(/^#+ /gm, "").replace(/\n+/g, " ");
      } else if (block || replacement.includes("\n\n")) {
        output += `\n\n${indent(replacement, /^[ \t]*/.exec(before)?.[0] ?? "")}\n\n`;
      } else {
        output += replacement;
      }
      at = end;
      index = closerIndex ?? index;
    }
    return output + text.slice(at, to);
  };
  if (tags.length === 0) return text;
  return withoutStrayCells(render(0, text.length, 0, 0, [])).replace(/\n(?:[ \t]*\n){2,}/g, "\n\n");
}

interface Given {
  props: Props;
  /** Whether a prop that may hold text is left out, because only running code would give it. */
  computed: boolean;
}

function propsOf(tag: Tag, context: ComponentContext): Given {
  const given: Given = { props: {}, computed: false };
  for (const [key, value] of tag.props) {
    const plain = typeof value === "object" ? context.evaluate(value.expression) : String(value);
    if (plain !== undefined) given.props[key] = plain.replace(/\s+/g, " ");
    else given.computed ||= !LOOKS_ONLY.test(key);
  }
  return given;
}

/** Nextra and Fumadocs name the tabs on the component around them. */
function takeTabLabels(props: Props): string[] {
  const key = TAB_LISTS.find((name) => props[name]?.startsWith("["));
  if (key === undefined) return [];
  const labels = asArray(parseJson(props[key] ?? "")).map(
    (tab) => asText(tab) ?? asText(asObject(tab).label) ?? "",
  );
  delete props[key];
  return labels;
}

function replace(
  name: string,
  { props, computed }: Given,
  children: string,
  block: boolean,
  context: ComponentContext,
): { shown: string; isWhole: boolean } {
  const snippet = context.snippet(name, props);
  if (snippet !== undefined)
    return { shown: [snippet.trim(), children].filter(Boolean).join("\n\n"), isWhole: true };

  const { path, ...others } = props;
  const given = context.pathIsName && name === "ParamField" && path ? { name: path, ...others } : props;
  const shown = componentText(name, given, children, block, context.code);
  // With no children, what it shows comes from code that pdesk cannot run, unless its props say it all.
  const selfMade = /^[A-Z]/.test(name) && (computed || (children === "" && !/^\*\*|^!?\[/.test(shown)));
  const lostPicture = name === "img" && props.src === undefined;
  const lostFile = /^(Markdown|Code|Snippet)$/.test(name) && (props.src ?? props.file) !== undefined;
  return { shown, isWhole: !(selfMade || lostPicture || lostFile) || DECORATION.test(name) };
}

/** From the index of each opening tag to that of its closing tag. */
function pairUp(tags: readonly Tag[]): Map<number, number> {
  const closers = new Map<number, number>();
  const open: number[] = [];
  const openByName = new Map<string, number>();
  const adjust = (name: string, by: number): unknown =>
    openByName.set(name, (openByName.get(name) ?? 0) + by);
  for (const [index, { name, kind }] of tags.entries()) {
    if (kind === "open") {
      open.push(index);
      adjust(name, 1);
    }
    while (kind === "close" && openByName.get(name)) {
      const opener = open.pop() ?? -1;
      const openerName = tags[opener]?.name ?? "";
      adjust(openerName, -1);
      if (openerName !== name) continue;
      closers.set(opener, index);
      break;
    }
  }
  return closers;
}

/** The tags of Markdown whose code is masked, in order. Text that only looks like the start of one is passed over. */
function scanTags(text: string): Tag[] {
  const tags: Tag[] = [];
  const starts = new RegExp(TAG_START);
  const rows = text.matchAll(TABLE_ROW);
  let row = rows.next().value;
  for (let found = starts.exec(text); found; found = starts.exec(text)) {
    const rest = readProps(text.slice(starts.lastIndex, starts.lastIndex + LONGEST_TAG));
    if (!rest) continue;
    starts.lastIndex += rest.length;
    const kind = found[1] ? "close" : rest.empty ? "empty" : "open";
    const start = found.index;
    while (row && row.index + row[0].length <= start) row = rows.next().value;
    const isInRow = row !== undefined && row.index < start;
    tags.push({ name: found[2] ?? "", kind, start, end: starts.lastIndex, isInRow, props: rest.props });
  }
  return tags;
}

function readProps(text: string): { props: Tag["props"]; length: number; empty: boolean } | undefined {
  const props: Tag["props"] = new Map();
  let at = 0;
  const take = (pattern: RegExp): RegExpExecArray | null => {
    pattern.lastIndex = at;
    const match = pattern.exec(text);
    if (match) at = pattern.lastIndex;
    return match;
  };
  for (;;) {
    const end = take(TAG_END);
    if (end) return { props, length: at, empty: end[1] === "/" };
    const [, name = "", assigned] = take(PROP_NAME) ?? (take(SPREAD) ? [undefined, "...", "="] : []);
    if (name === "") return undefined;
    if (!assigned) {
      props.set(name, true);
    } else if (text[at] === "{") {
      const close = closingBrace(text, at);
      if (close === -1) return undefined;
      props.set(name, { expression: text.slice(at + 1, close).trim() });
      at = close + 1;
    } else {
      const value = take(PLAIN_VALUE);
      if (!value) return undefined;
      props.set(name, value[1] ?? value[2] ?? value[3] ?? "");
    }
  }
}

function closingBrace(text: string, open: number): number {
  const tokens = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[{}]/g;
  tokens.lastIndex = open;
  let depth = 0;
  for (let token = tokens.exec(text); token; token = tokens.exec(text)) {
    if (token[0] === "{") depth++;
    else if (token[0] === "}" && --depth === 0) return token.index;
  }
  return -1;
}
