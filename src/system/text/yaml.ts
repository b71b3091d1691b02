// Bun's parser reads YAML where only the data matters: it is quick, and loads nothing. It cannot say on which line a
// value or a mistake stands, so files that users write for pdesk go through `placed-data.ts`.

export function parseYaml(text: string): unknown {
  return Bun.YAML.parse(text);
}

export function yamlText(data: unknown): string {
  return Bun.YAML.stringify(data, null, 2);
}
