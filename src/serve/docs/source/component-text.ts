import { linkText } from "../markdown-links.ts";
import { type CodeMask, elementText, hasLooseRows } from "./element-text.ts";

/** A component's props, as far as they are plain text. */
export type Props = Record<string, string>;

const CALLOUTS = new Set(["Note", "Tip", "Info", "Warning", "Danger", "Caution", "Check", "Important"]);
const PICTURES = new Set(["img", "Image", "Img", "ThemedImage"]);
const EMBEDS = new Set(["iframe", "video", "source", "Video"]);
const LINKS = new Set(["a", "Link"]);
const NAMING_PROPS = [
  "title",
  "label",
  "header",
  "heading",
  "summary",
  "name",
  "path",
  "query",
  "body",
  "param",
  "text",
];
const LINKING_PROPS = ["href", "to", "link", "url"];
export const LOOKS_ONLY =
  /^(class(Name)?|style|id|key|icon\w*|color|cols?|columns|width|height|size|variant|align|target|rel|arrow|horizontal|img|groupId|queryString|default(Open|Value|Index)|open|lazy|syncKey|slot|role|data-.*|aria-.*|client:.*|[:@.].*)$/;

/**
 * Markdown that says what a component would show. pdesk cannot run a team's components, so it keeps
 * their children and every prop that is not merely about looks: a tab's label, a field's name and type.
 */
export function componentText(
  name: string,
  props: Props,
  children: string,
  block: boolean,
  code: CodeMask,
): string {
  const { src, alt = "", title } = props;
  const href = LINKING_PROPS.map((key) => props[key]).find(Boolean);
  if (PICTURES.has(name))
    return [src ? `![${linkText(alt)}](<${src}>)` : alt, props.caption, children].filter(Boolean).join(" ");
  if (EMBEDS.has(name))
    return [src && `[${linkText(title ?? name)}](<${src}>)`, children].filter(Boolean).join(" ");
  if (LINKS.has(name) && href && !children.includes("\n\n")) return `[${children.trim() || href}](<${href}>)`;
  if (name === "a" && !href)
    return props.id || props.name ? `<a id="${props.id ?? props.name}"></a>${children}` : children;
  if (name === "Table" && hasLooseRows(children)) return elementText("table", children, code);
  if (/^[a-z]/.test(name) && !LINKS.has(name)) return elementText(name, children, code);

  const namingKey = NAMING_PROPS.find((key) => props[key]) ?? (props.value ? "value" : undefined);
  const label = [CALLOUTS.has(name) ? name : "", namingKey && props[namingKey]].filter(Boolean).join(": ");
  const located = name === "ParamField" && ["path", "query", "body", "header"].includes(namingKey ?? "");
  const place = located ? [`in ${namingKey}`] : [];
  const details = Object.entries(props)
    .filter(([key]) => !(key === "default" && /Tab/.test(name)))
    .filter(
      ([key]) =>
        key !== namingKey &&
        !(key === "value" && /Tab/.test(name)) &&
        !LINKING_PROPS.includes(key) &&
        !LOOKS_ONLY.test(key),
    )
    .map(([key, value]) => (value === "true" && key !== "default" ? key : `${key}: ${value}`));
  const heading = [
    href ? `[${linkText(label || href)}](<${href}>)` : label && `**${label}**`,
    details.length + place.length > 0 ? `(${[...place, ...details].join(", ")})` : "",
  ];
  return [heading.filter(Boolean).join(" "), children].filter(Boolean).join(block ? "\n\n" : " ");
}
