import { JSONParser, type ParsedElementInfo, TokenType } from "@streamparser/json";
import { PdeskError } from "../../../system/error.ts";
import { isObject, type JsonObject } from "../../../system/json.ts";
import { checkLimit } from "../limits.ts";
import { LONG_LISTS, NESTED_DOCUMENTS, type Row, rowsOf } from "./row.ts";

/** JSON that spans lines or is too long to hold. The items of its long lists are handed on and let go. */
export class StreamedValue {
  broken = false;
  /** Tells JSON from a program's chatter that happens to open with a brace. */
  sawString = false;
  private readonly parser = new JSONParser({ separator: "", stringBufferSize: 64 * 1024 });
  private ready: Row[] = [];
  private depth = 0;
  private held = 0;
  private listDepth = 0;
  private document: JsonObject | undefined;

  constructor(
    private readonly file: string,
    readonly line: number,
  ) {
    this.parser.onToken = ({ token }) => this.count(token);
    this.parser.onValue = (element) => this.take(element);
  }

  get open(): boolean {
    return this.depth > 0;
  }

  /** Here a line that opens an object is the list's next item, and anywhere else it is the file's next record. */
  get betweenItems(): boolean {
    return this.depth === this.listDepth;
  }

  write(text: string): Row[] {
    this.held += text.length;
    checkLimit("characters in one record", this.held, `${this.file}:${this.line}`);
    try {
      this.parser.write(text);
    } catch (error) {
      if (error instanceof PdeskError) throw error;
      this.broken = true;
    }
    return this.ready.splice(0);
  }

  /** What a document that breaks off had said of itself before its list. */
  remains(): Row[] {
    return this.document
      ? [{ value: this.document, place: { file: this.file, line: null, step: null } }]
      : [];
  }

  private count(token: TokenType): void {
    if (token === TokenType.STRING) this.sawString = true;
    if (token === TokenType.RIGHT_BRACE || token === TokenType.RIGHT_BRACKET) this.depth--;
    if (token !== TokenType.LEFT_BRACE && token !== TokenType.LEFT_BRACKET) return;
    checkLimit("levels of nesting", ++this.depth, this.file);
    if (token === TokenType.LEFT_BRACKET && this.depth <= 2 && this.listDepth !== 1)
      this.listDepth = this.depth;
  }

  private take({ value, key, parent, stack }: ParsedElementInfo): void {
    const { file, line } = this;
    if (stack.length === 0) {
      if (isObject(value)) this.ready.push({ value, place: { file, line, step: null } });
      this.document = undefined;
      return;
    }
    if (!Array.isArray(parent) || !isLongList(stack.slice(1).map((level) => level.key))) return;
    parent.pop();
    this.held = 0;
    if (!isObject(value)) return;
    const place = { file, line: null, step: Number(key) + 1 };
    const [root, owner] = [stack[1]?.value, stack.at(-1)?.value];
    if (isObject(root)) this.document = root;
    if (isObject(owner)) this.ready.push({ value, place, owner });
    else for (const row of rowsOf(value, place)) this.ready.push(row);
  }
}

function isLongList(path: readonly unknown[]): boolean {
  if (path.length === 0) return true;
  const leadsToDocument = path
    .slice(0, -1)
    .every((key, index) => index % 2 === 1 || key === NESTED_DOCUMENTS);
  return path.length % 2 === 1 && LONG_LISTS.includes(path.at(-1)) && leadsToDocument;
}
