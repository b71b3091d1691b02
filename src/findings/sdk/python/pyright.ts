import { join } from "node:path";
import { Readable, Writable } from "node:stream";
import { fileURLToPath, pathToFileURL } from "node:url";
import { createMessageConnection, StreamMessageReader, StreamMessageWriter } from "vscode-jsonrpc/node";
import { withTimeout } from "../../../system/bounded.ts";
import { environmentError, reasonOf } from "../../../system/error.ts";
import { inherited } from "../../../system/process/environment.ts";
import { followOutput } from "../../../system/process/output.ts";
import { scratchFolder } from "../../../system/process/scratch-folder.ts";
import { openTree } from "../../../system/process/tree.ts";

/** A place in a file that pyright has read. Lines count from 0. */
export interface Declaration {
  file: string;
  line: number;
  /** It is a module, and not something in one. */
  isModule: boolean;
}

/** A rule that the code breaks, and where. */
export interface Complaint {
  rule: string;
  from: number;
  to: number;
}

/** A piece of code that pyright has been given. Places in it are offsets. */
export interface Document {
  complaints(): Promise<Complaint[]>;
  /** What could be written here. A method or a function is callable. */
  completions(at: number): Promise<{ name: string; isCallable: boolean }[]>;
  definitions(at: number): Promise<Declaration[]>;
  typeDefinitions(at: number): Promise<Declaration[]>;
  /** Within a call, the parameters of each overload, as in `limit: int = 20` or `**options`. */
  signatures(at: number): Promise<string[][]>;
}

export interface Pyright extends AsyncDisposable {
  /** Open all that will be asked about first, since each new document makes pyright work out its types again. */
  open(code: string): Document;
}

interface Position {
  line: number;
  character: number;
}
interface Range {
  start: Position;
  end: Position;
}

const PATIENCE_MS = 300_000;
/** The protocol's numbers for a method and a function. */
const CALLABLE_KINDS = [2, 3];

/** Its language server, since its command line gives only sentences and cannot list what a type does have. */
export async function startPyright(
  packages: string,
  paths: readonly string[],
  signal: AbortSignal,
): Promise<Pyright> {
  await using stack = new AsyncDisposableStack();
  const root = stack.use(scratchFolder()).path;
  const node = Bun.which("node");
  if (!node)
    throw environmentError(
      "no_checker",
      "pyright needs Node.js, which is not on the PATH.",
      "Install Node.js.",
    );
  // With an environment of its own, empty, pyright takes nothing from the packages of this machine's Python.
  await Bun.write(join(root, "empty/lib/site-packages/.keep"), "");
  const config = {
    extraPaths: paths,
    venvPath: root,
    venv: "empty",
    pythonVersion: "3.13",
    pythonPlatform: "Linux",
  };
  await Bun.write(
    join(root, "pyrightconfig.json"),
    JSON.stringify({ ...config, reportMissingModuleSource: false }),
  );
  const argv = [node, join(packages, "pyright/langserver.index.js"), "--stdio"];
  const tree = stack.use(openTree({ argv, cwd: root, env: inherited(() => true) }, "pipe"));
  const { lastLines } = followOutput([tree.stderr]);
  const input = new Writable({
    write(chunk: Buffer, _encoding, done) {
      // If pyright has gone, its exit is what gets reported.
      Promise.try(() => tree.stdin?.write(chunk))
        .then(() => tree.stdin?.flush())
        .catch(() => undefined)
        .finally(done);
    },
  });
  const connection = createMessageConnection(
    new StreamMessageReader(Readable.from(tree.stdout)),
    new StreamMessageWriter(input),
  );
  stack.defer(() => connection.dispose());
  connection.onRequest(() => null);
  connection.listen();
  const ended = new AbortController();
  void tree.exited.then((code) => ended.abort(new Error(lastLines().at(-1) ?? `it ended with code ${code}`)));
  const stopped = AbortSignal.any([signal, ended.signal]);

  const ask = <Answer>(method: string, parameters: object): Promise<Answer | null> =>
    withTimeout(PATIENCE_MS, connection.sendRequest<Answer | null>(method, parameters), stopped).catch(
      (error: unknown) => {
        signal.throwIfAborted();
        const remedy = "Check that Node.js works, and that the machine has memory to spare.";
        throw environmentError("checker_failed", `pyright failed: ${reasonOf(error)}.`, remedy);
      },
    );
  const tell = (method: string, parameters: object): void =>
    void connection.sendNotification(method, parameters).catch(() => undefined);

  const rootUri = pathToFileURL(root).href;
  await ask("initialize", {
    processId: null,
    rootUri,
    workspaceFolders: [{ uri: rootUri, name: "samples" }],
    capabilities: { textDocument: { diagnostic: { dynamicRegistration: true } } },
  });
  tell("initialized", {});
  tell("workspace/didChangeConfiguration", {
    settings: { python: { analysis: { autoImportCompletions: false } } },
  });

  let opened = 0;
  const owned = stack.move();
  return {
    [Symbol.asyncDispose]: () => owned.disposeAsync(),
    open(text) {
      const textDocument = { uri: `${rootUri}/pdesk_sample_${opened++}.py` };
      tell("textDocument/didOpen", {
        textDocument: { ...textDocument, languageId: "python", version: 1, text },
      });
      const starts = [0, ...text.matchAll(/\n/g).map(({ index }) => index + 1)];
      const offsetOf = ({ line, character }: Position): number => (starts[line] ?? 0) + character;
      const askAt = <Answer>(method: string, at: number): Promise<Answer | null> => {
        const line = starts.findLastIndex((start) => start <= at);
        const position = { line, character: at - (starts[line] ?? 0) };
        return ask<Answer>(`textDocument/${method}`, { textDocument, position });
      };
      const places = async (method: string, at: number): Promise<Declaration[]> =>
        ((await askAt<{ uri: string; range: Range }[]>(method, at)) ?? []).map(
          ({ uri, range: { start, end } }) => ({
            file: fileURLToPath(uri),
            line: start.line,
            isModule: end.line === 0 && end.character === 0,
          }),
        );
      return {
        definitions: (at) => places("definition", at),
        typeDefinitions: (at) => places("typeDefinition", at),
        async complaints() {
          const report = await ask<{ items?: { code?: string; range: Range }[] }>("textDocument/diagnostic", {
            textDocument,
          });
          return (report?.items ?? []).map(({ code = "", range }) => ({
            rule: code,
            from: offsetOf(range.start),
            to: offsetOf(range.end),
          }));
        },
        async completions(at) {
          const list = await askAt<{ items: { label: string; kind: number }[] }>("completion", at);
          return (list?.items ?? []).map(({ label, kind }) => ({
            name: label,
            isCallable: CALLABLE_KINDS.includes(kind),
          }));
        },
        async signatures(at) {
          const help = await askAt<{ signatures: { parameters?: { label: string }[] }[] }>(
            "signatureHelp",
            at,
          );
          return (help?.signatures ?? []).map(({ parameters = [] }) => parameters.map(({ label }) => label));
        },
      };
    },
  };
}
