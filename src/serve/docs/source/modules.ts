/** What the `import` and `export` statements of a page declare. */
export interface Declarations {
  /** The page without them. */
  text: string;
  /** From a local name to the file it is imported from, and its name there. */
  imports: Map<string, { from: string; name: string }>;
  /** Exported constants that are plain text or numbers. */
  constants: Map<string, string>;
}

const IMPORT = /^import\s+(?:([\w\s,{}*$]{1,2000}?)\s+from\s+)?["']([^"'\n]+)["'];?[ \t]*$/gm;
const EXPORT = /^export\s+(?:const|let|var|function|async function|class|default|\{)/gm;
const CONSTANT = /^export\s+const\s+(\w+)\s*=\s*(?:"([^"\n]*)"|'([^'\n]*)'|(-?[\d.]+));?[ \t]*$/gm;

/** Reads MDX statements out of text whose code is masked. Plain Markdown has imports too, under Docusaurus. */
export function takeDeclarations(source: string, mdx: boolean): Declarations {
  const imports: Declarations["imports"] = new Map();
  const constants: Declarations["constants"] = new Map();
  if (!/(?:im|ex)port\s/.test(source)) return { text: source, imports, constants };
  let text = source.replace(IMPORT, (statement, names: string | undefined, from: string) => {
    if (names === undefined && !mdx && !from.endsWith(".css")) return statement;
    const [, fallback, named = ""] = /^\s*([\w$]+)?[^{]*(?:\{([^}]*)\})?/.exec(names ?? "") ?? [];
    if (fallback) imports.set(fallback, { from, name: "default" });
    for (const [, name = "", local = name] of named.matchAll(/([\w$]+)(?:\s+as\s+([\w$]+))?/g)) {
      imports.set(local, { from, name });
    }
    return "";
  });
  if (!mdx) return { text, imports, constants };

  text = text.replace(CONSTANT, (_statement, name: string, ...values: (string | undefined)[]) => {
    constants.set(name, values[0] ?? values[1] ?? values[2] ?? "");
    return "";
  });
  let kept = "";
  let from = 0;
  for (const { index } of text.matchAll(EXPORT)) {
    if (index < from) continue;
    kept += text.slice(from, index);
    from = endOfStatement(text, index);
  }
  return { text: kept + text.slice(from), imports, constants };
}

/** The first blank line outside brackets. Where they never balance, the first blank line, so no prose is lost. */
function endOfStatement(text: string, start: number): number {
  let depth = 0;
  let firstBlank: number | undefined;
  for (const { 0: token, index } of text.slice(start).matchAll(/[([{]|[)\]}]|\n[ \t]*\n|$/g)) {
    if (token.trim() !== "") depth += "([{".includes(token) ? 1 : -1;
    else if (depth <= 0) return start + index;
    else firstBlank ??= start + index;
  }
  return firstBlank ?? text.length;
}
