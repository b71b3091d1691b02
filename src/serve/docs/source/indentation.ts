/** Takes off the indentation that text has only because of what it stands in, and the blank lines around it. */
export function dedent(text: string): string {
  const width = /\n([ \t]*)\S/.exec(text)?.[1]?.length ?? 0;
  return (width === 0 ? text : text.replace(new RegExp(`\\n[ \\t]{1,${width}}`, "g"), "\n")).trim();
}

export function indent(text: string, prefix: string): string {
  return prefix === "" ? text : text.replace(/^(?=.)/gm, prefix);
}
