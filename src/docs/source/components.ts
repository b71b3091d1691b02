import { componentText, type Props } from "./component-text.ts";
import { dedent, indent } from "./indentation.ts";
import { scanTags, type Tag } from "./tags.ts";

const DEEPEST = 64;
/** HTML that only lays out or embeds. In MDX it is JSX, with Markdown inside. */
const LAYOUT = new Set(
  "a div section span p center figure figcaption details summary img iframe video source picture".split(" "),
);
const DECORATION = /^(|Icon|Br|Divider|Spacer|Space|br|TOCInline)$/;

export interface ComponentContext {
  mdx: boolean;
  /** The value of a `{…}` prop, where that is plain text. */
  evaluate(expression: string): string | undefined;
  /** The text of a component that is an imported file. */
  snippet(name: string, props: Props): string | undefined;
  unresolved(name: string): void;
}

/** Replaces components with Markdown, in text whose code is masked. */
export function flattenComponents(text: string, context: ComponentContext): string {
  const isComponent = ({ name }: Tag): boolean =>
    /^[A-Z]/.test(name) || (context.mdx && (name === "" || LAYOUT.has(name)));
  const tags = scanTags(text).filter(isComponent);
  const closers = pairUp(tags);

  const render = (from: number, to: number, firstTag: number, depth: number): string => {
    let output = "";
    let at = from;
    for (let index = firstTag, tag = tags[index]; tag && tag.start < to; tag = tags[++index]) {
      const closerIndex = closers.get(index);
      const closer = tags[closerIndex ?? -1];
      // `<TOKEN>` with no closing tag is a placeholder in a sentence.
      if (!closer && tag.kind !== "empty" && tag.name !== "img") continue;
      if (depth >= DEEPEST) {
        context.unresolved(tag.name);
        break;
      }
      const end = (closer ?? tag).end;
      const before = text.slice(text.lastIndexOf("\n", tag.start) + 1, tag.start);
      const block = /^[ \t]*$/.test(before) && /^[ \t]*(\n|$)/.test(text.slice(end, end + 200));
      const children = closer ? dedent(render(tag.end, closer.start, index + 1, depth + 1)) : "";
      const replacement = replace(tag, children, block, context);
      output += text.slice(at, tag.start);
      if (block || replacement.includes("\n\n") || tag.name === "summary") {
        output += `\n\n${indent(replacement, /^[ \t]*/.exec(before)?.[0] ?? "")}\n\n`;
      } else {
        output += replacement;
      }
      at = end;
      index = closerIndex ?? index;
    }
    return output + text.slice(at, to);
  };
  return tags.length === 0 ? text : render(0, text.length, 0, 0).replace(/\n(?:[ \t]*\n){2,}/g, "\n\n");
}

function replace(tag: Tag, children: string, block: boolean, context: ComponentContext): string {
  const props: Props = {};
  let computed = false;
  for (const [key, value] of tag.props) {
    const plain = typeof value === "object" ? context.evaluate(value.expression) : String(value);
    if (plain !== undefined) props[key] = plain.replace(/\s+/g, " ");
    else computed ||= key !== "style";
  }
  const snippet = context.snippet(tag.name, props);
  if (snippet !== undefined) return [snippet.trim(), children].filter(Boolean).join("\n\n");

  const shown = componentText(tag.name, props, children, block);
  // With no children, what it shows comes from code that pdesk cannot run, unless its props say it all.
  const selfMade = /^[A-Z]/.test(tag.name) && (computed || !/^\*\*|^!?\[/.test(shown));
  const lostPicture = tag.name === "img" && props.src === undefined;
  if (children === "" && (selfMade || lostPicture) && !DECORATION.test(tag.name))
    context.unresolved(tag.name);
  return shown;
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
