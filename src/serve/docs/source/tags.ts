/** A JSX or HTML tag in Markdown. */
export interface Tag {
  name: string;
  kind: "open" | "close" | "empty";
  start: number;
  end: number;
  /** Text, `true` for a bare attribute, or the source of a `{…}` expression. */
  props: Map<string, string | true | { expression: string }>;
}

const LONGEST_TAG = 50_000;
const TAG_START = /<(?<!\\<|\]\(<)(\/?)([A-Za-z][\w.-]*(?=[\s/>])|(?=>))/g;
const TAG_END = /\s*(\/?)>/y;
const PROP_NAME = /\s*([\w:@.-]+)(\s*=\s*)?/y;
const PLAIN_VALUE = /"([^"]*)"|'([^']*)'|([^\s"'{}<>=]+?)(?=\s|\/?>)/y;
const SPREAD = /\s*(?=\{)/y;

/** The tags of Markdown whose code is masked, in order. Text that only looks like the start of one is passed over. */
export function scanTags(text: string): Tag[] {
  const tags: Tag[] = [];
  const starts = new RegExp(TAG_START);
  for (let found = starts.exec(text); found; found = starts.exec(text)) {
    const rest = readProps(text.slice(starts.lastIndex, starts.lastIndex + LONGEST_TAG));
    if (!rest) continue;
    starts.lastIndex += rest.length;
    const kind = found[1] ? "close" : rest.empty ? "empty" : "open";
    tags.push({ name: found[2] ?? "", kind, start: found.index, end: starts.lastIndex, props: rest.props });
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
