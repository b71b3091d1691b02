export function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  // A cell beyond the head's last would not be shown.
  const width = rows.reduce((most, row) => Math.max(most, row.length), head.length);
  const top = Array.from({ length: width }, (_cell, at) => head[at] ?? "");
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => (/[\n|]/.test(cell) ? cell.replace(/(?<!\s)\s*\n\s*/g, " ").replaceAll("|", "\\|") : cell)).join(" | ")} |`;
  return [line(top), line(top.map(() => "---")), ...rows.map(line)].join("\n");
}

export function code(value: unknown): string {
  const text = typeof value === "string" ? value : JSON.stringify(value);
  return text.includes("`") ? `\`\` ${text} \`\`` : `\`${text}\``;
}

export function fenced(text: string, language: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language.toLowerCase().replace(/[^\w+#-]/g, "")}\n${text.trimEnd()}\n${fence}`;
}
