const anyOf = (patterns: readonly RegExp[]): RegExp =>
  new RegExp(patterns.map(({ source }) => source).join("|"), "gm");

/** The ways in which generators pull in text from somewhere else, in prose. */
const IN_PROSE = anyOf([
  // MkDocs and its plugins
  /--8<--[^\n]*|\{!.{0,300}?!\}|\{\* .{0,300}? \*\}|^::: +\w+\.[\w.]+$/,
  // VitePress and mdBook
  /^<<< [^\n]+|<!-- *@include:.{0,300}?-->|\{\{#(?:rustdoc_)?include[^\n]*?\}\}/,
  // Ruby's and Jekyll's templates, and ReadMe's variables
  /<%[=\s].{0,300}?%>|\{\{-? *(?:site|page|include)\.[^{}\n]{1,200}\}\}|<<(?!glossary:)[\w:]{1,100}>>/,
  // DocFX, docsify and MyST
  /\[!(?:INCLUDE|include|code-?\w*) ?\[.{0,300}?\)\]|^:::code .*|\]\([^()\n]{1,300} ["']:include[^()\n]*\)/,
  /^:{3,}\{(?:literal)?include\}.*/,
  // A link with a scheme that a plugin fills in
  /^\[\w+\]\((?!https?:|pathname:)[a-z]+:\/\/\S+\)$/,
]);
const IN_CODE = anyOf([
  /--8<-- +["'][^\n]*|\{![^\n!]{1,200}!\}|\{\{#(?:rustdoc_)?include[^\n]{1,200}?\}\}|\{%-? *include_\w+ .{0,300}?%\}/,
  /```[^\n`]{0,200} file=[^\n]+(?=\n\s*```)|```\{(?:(?:literal)?include|eval-rst|auto\w+)\}.*/,
  /\{\{[<%] *(?!\/)[\w.-]+[^{}\n]{0,300}[>%]\}\}/,
]);
/** A tag of Liquid, Jinja, Markdoc or GitBook. */
const TEMPLATE_TAG = /(?<!\{)\{%-? *(\/|end)?([a-z][\w-]*)(?:[^%]|%(?!\})){0,600}%\}/g;
const SHOWS_NOTHING = /^(else|elsif|elif|when|assign|set|break|continue|raw)$/;
const NAMES_A_FILE = /\b(src|file)=/;
/** Docusaurus runs the components in such a block. */
const LIVE_FENCE = "```mdx-code-block";
const CHILDLESS_COMPONENT = /<([A-Z]\w*)\b[^<>]*\/>/g;
/** One of these is in every include. Most pages have none, and are spared the patterns. */
const ANY_INCLUDE = /--8<--|\{[%{!*]|<[<%]|:::|include|\[!|\]\((?!http)[a-z]+:| file=|```(?:\{|mdx-)/;
const MARKER = /\uE000\d+\uE001/g;

/** What a generator would fill in from elsewhere. `prose` is the `source` with its code masked and what pdesk inlines taken out. */
export function includesIn(source: string, prose: string, restore: (text: string) => string): string[] {
  if (!ANY_INCLUDE.test(source)) return [];
  const tags = [...prose.matchAll(TEMPLATE_TAG)];
  const closed = new Set(tags.map(([, end, name]) => end && name));
  const filled = tags.filter(
    ([tag, end, name = ""]) =>
      !end && !SHOWS_NOTHING.test(name) && (!closed.has(name) || NAMES_A_FILE.test(tag)),
  );
  const code = (prose.match(MARKER) ?? []).map(restore).filter((piece) => /^(```|~~~)/.test(piece));
  const live = code
    .filter((block) => block.startsWith(LIVE_FENCE))
    .flatMap((block) => Array.from(block.matchAll(CHILDLESS_COMPONENT), ([, name = ""]) => name));
  return [
    ...(prose.match(IN_PROSE) ?? []),
    ...filled.map(([tag]) => tag),
    ...code.flatMap((block) => block.match(IN_CODE) ?? []),
    ...live,
  ];
}
