import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { SyntaxNode } from "@lezer/common";
import type { Checked, MissingName } from "../checker.ts";
import type { Sdk } from "../install.ts";
import { sdkWithFile } from "../sdk-code.ts";
import { familyOf, type PythonClass } from "./classes.ts";
import { childrenOf, importsIn, nodesOf } from "./outline.ts";
import type { Declaration, Document, Pyright } from "./pyright.ts";

/** A sample that pyright has. Before `start` stands the code that gives its free names their values. */
export interface OpenSample {
  code: string;
  start: number;
  document: Document;
}

interface Context {
  pyright: Pyright;
  sdks: readonly Sdk[];
  sdkOf(module: string): Sdk | undefined;
  classes(): readonly PythonClass[];
}

type Lacked = Omit<MissingName, "line">;

/** A place that pyright complains of. `settle` may need a document of its own, which is opened by then. */
interface Suspect {
  at: number;
  settle(): Promise<Lacked | undefined>;
}

/** The ways in which a module makes names that no checker can list. */
const MAKES_NAMES = /\b(globals|locals|vars)\(\)|sys\.modules|\bsetattr\((?!self|cls)/;
const MOST_PROPERTIES = 200;

/** pyright's complaints say where to look, by their rule and place. What is wrong there is then asked of it. */
export async function missingNamesIn(samples: readonly OpenSample[], context: Context): Promise<Checked[]> {
  const surveys = [];
  for (const sample of samples) surveys.push({ sample, ...(await survey(sample, context)) });
  const suspects = surveys.map(({ prepare }) => prepare.map((each) => each()));
  const results: Checked[] = [];
  for (const [index, { sample, reachedSdk }] of surveys.entries()) {
    const missing: MissingName[] = [];
    for (const { at, settle } of suspects[index] ?? []) {
      const lacked = await settle();
      if (lacked)
        missing.push({ ...lacked, line: sample.code.slice(sample.start, at).split("\n").length - 1 });
    }
    results.push({ reachedSdk: reachedSdk || missing.length > 0, missing });
  }
  return results;
}

async function survey(
  { code, start, document }: OpenSample,
  { pyright, sdks, sdkOf, classes }: Context,
): Promise<{ reachedSdk: boolean; prepare: (() => Suspect)[] }> {
  const complaints = await document.complaints();
  const nodes = nodesOf(code);
  const written = nodes.filter(({ from }) => from >= start);
  const textOf = ({ from, to }: SyntaxNode): string => code.slice(from, to);
  const isFaulted = (node: SyntaxNode, rule: RegExp): boolean =>
    complaints.some((each) => rule.test(each.rule) && each.from <= node.from && node.to <= each.to);
  const isExactly = (node: SyntaxNode, rule: string): boolean =>
    complaints.some((each) => each.rule === rule && each.from === node.from && each.to === node.to);
  const inSdk = (places: readonly Declaration[]): (Declaration & { sdk: Sdk })[] =>
    places.flatMap((place) => {
      const sdk = sdkWithFile(sdks, place.file);
      return sdk ? { ...place, sdk } : [];
    });
  const namesAt = async (at: number): Promise<string[]> =>
    (await document.completions(at)).map(({ name }) => name);
  const prepare: (() => Suspect)[] = [];
  const found = (at: number, lacked: Lacked): void =>
    void prepare.push(() => ({ at, settle: async () => lacked }));

  for (const statement of nodes.filter(({ name }) => name === "ImportStatement"))
    for (const { module, moduleNodes, exported, alias } of importsIn(statement, code)) {
      const [sdk, last] = [sdkOf(module), moduleNodes.at(-1)];
      if (!sdk || !last) continue;
      if (isFaulted(last, /^reportMissingImports$/) && last.from >= start) {
        const parent = module.slice(0, module.lastIndexOf("."));
        const known = (await namesAt(last.from)).map((name) => `${parent}.${name}`);
        const mayExist = MAKES_NAMES.test(textOfModule(sdk, parent));
        found(last.from, { sdk, kind: "module", name: module, owner: "the package", known, mayExist });
      }
      if (!exported || !isExactly(exported, "reportAttributeAccessIssue")) continue;
      const name = textOf(exported);
      const mayExist = mayMake(textOfModule(sdk, module), name);
      const lacked: Lacked = {
        sdk,
        kind: "export",
        name,
        owner: module,
        known: await namesAt(exported.from),
        mayExist,
      };
      // An import that was supplied for the sample is reported where the sample uses it.
      const uses = written.filter(
        (node) => node.name === "VariableName" && alias && textOf(node) === textOf(alias),
      );
      for (const { from } of exported.from >= start ? [exported] : uses) found(from, lacked);
    }

  for (const node of written) {
    const receiver = node.parent?.firstChild;
    if (node.name === "PropertyName" && receiver && isExactly(node, "reportAttributeAccessIssue")) {
      const members = await document.completions(node.from);
      const name = textOf(node);
      // Python lets a sample add an attribute of its own, and one member of a union is enough.
      const isAssigned = node.parent?.nextSibling?.name === "AssignOp";
      if (isAssigned || members.some((each) => each.name === name)) continue;
      const visible = members.filter((each) => !each.name.startsWith("_"));
      const properties = visible.filter(({ isCallable }) => !isCallable).slice(0, MOST_PROPERTIES);
      const modules = (await document.definitions(receiver.to - 1)).filter(({ isModule }) => isModule);
      prepare.push(() => {
        // The same code, with a name for the receiver and a try at each of its properties.
        let probe = `${code.slice(0, receiver.from)}[(pdesk_it := ${textOf(receiver)})`;
        const tries = properties.map((property) => {
          probe += `, pdesk_it.${property.name}.${name}`;
          return { property: property.name, at: probe.length - 1 };
        });
        const probed = pyright.open(`${probe}][0]${code.slice(receiver.to)}`);
        const settle = async (): Promise<Lacked | undefined> => {
          const owners = inSdk(
            modules.length > 0 ? modules : await probed.typeDefinitions(receiver.from + 2),
          );
          const [owner] = owners;
          if (!owner) return undefined;
          const under: string[] = [];
          for (const { property, at } of tries)
            if (inSdk(await probed.definitions(at)).length > 0) under.push(property);
          const lacked = { sdk: owner.sdk, name, known: visible.map((each) => each.name), under };
          if (owner.isModule) {
            // A submodule is there once anything has imported it.
            const isSubmodule = [name, `${name}.py`].some((each) =>
              existsSync(join(dirname(owner.file), each)),
            );
            const mayExist = mayMake(readFileSync(owner.file, "utf8"), name);
            return isSubmodule ? undefined : { ...lacked, kind: "member", owner: textOf(receiver), mayExist };
          }
          const names = owners.flatMap((each) => nameDeclaredAt(each) ?? []);
          const family = (way: "up" | "down"): PythonClass[] =>
            names.flatMap((each) => familyOf(classes(), each, way));
          // Samples do not cast, so one may rightly use what only the real, narrower class has.
          if (names.length === 0 || family("down").some(({ members: has }) => has.has(name)))
            return undefined;
          const mayExist = family("up").some(({ makesNames }) => makesNames) || isQuoted(owner, name);
          return { ...lacked, kind: "member", owner: names.join(" | "), mayExist };
        };
        return { at: node.from, settle };
      });
    }

    if (node.name === "ArgList" && receiver && node.parent?.name === "CallExpression") {
      const keywords = childrenOf(node).filter((each) => each.nextSibling?.name === "AssignOp");
      const call = node.parent;
      const isSuspect = complaints.some(
        ({ rule, from, to }) => rule === "reportCallIssue" && from >= call.from && to <= call.to,
      );
      if (keywords.length === 0 || !isSuspect) continue;
      const parameters = (await document.signatures(node.from + 1)).flat();
      const [callee] = inSdk(await document.definitions(receiver.to - 1));
      if (!callee || parameters.some((each) => each.startsWith("**"))) continue;
      const known = parameters.flatMap((each) => /^\w+/.exec(each) ?? []);
      const owner = nameDeclaredAt(callee) ?? textOf(receiver);
      const fields = familyOf(classes(), owner, "up");
      for (const keyword of keywords) {
        const name = textOf(keyword);
        // A model's field that has an alias is often taken under both names.
        if (
          known.includes(name) ||
          fields.some((each) => each.members.has(name) && !each.members.has("__init__"))
        )
          continue;
        const mayExist =
          isQuoted(callee, name) || fields.some((each) => each.makesNames && !each.members.has("__init__"));
        found(keyword.from, {
          sdk: callee.sdk,
          kind: "argument",
          name,
          owner,
          known: [...new Set(known)],
          mayExist,
        });
      }
    }

    // A key of a TypedDict, in a literal or between brackets.
    const isKey =
      node.name === "String" &&
      (node.parent?.name === "Subscript" ||
        (node.parent?.name === "DictionaryExpression" && node.nextSibling?.name === ":"));
    const holder = node.parent?.name === "Subscript" ? node.parent.parent : node.parent;
    if (
      isKey &&
      holder &&
      /^["']\w+["']$/.test(textOf(node)) &&
      isFaulted(holder, /^report(ArgumentType|AssignmentType|GeneralTypeIssues)$/)
    ) {
      const name = textOf(node).slice(1, -1);
      const known = (await namesAt(node.from + 1)).flatMap((each) => /^["'](\w+)["']$/.exec(each)?.[1] ?? []);
      if (known.length === 0 || known.includes(name)) continue;
      // pyright offers the keys and does not say whose they are.
      const owners = classes()
        .filter(({ members }) => known.some((each) => members.has(each)))
        .filter((each) => {
          const all = new Set(familyOf(classes(), each.name, "up").flatMap(({ members }) => [...members]));
          return known.every((key) => all.has(key));
        });
      const [owner] = owners.toSorted((a, b) => a.members.size - b.members.size);
      const sdk = owner && sdkOf(owner.module);
      if (sdk && !owners.some(({ members }) => members.has(name)))
        found(node.from, { sdk, kind: "key", name, owner: owner.name, known, isData: true });
    }
  }

  let reachedSdk = false;
  for (const node of written) {
    if (
      reachedSdk ||
      !(
        node.name === "PropertyName" ||
        (node.name === "VariableName" && /^(ImportStatement|CallExpression)$/.test(node.parent?.name ?? ""))
      )
    )
      continue;
    reachedSdk = inSdk(await document.definitions(node.from)).length > 0;
  }
  return { reachedSdk, prepare };
}

function textOfModule({ base }: Sdk, module: string): string {
  const path = join(base, ...module.split("."));
  const file = [`${path}/__init__.py`, `${path}.py`].find((each) => existsSync(each));
  return file ? readFileSync(file, "utf8") : "";
}

/** A module that names it at all does so in a way that pyright cannot follow. */
function mayMake(module: string, name: string): boolean {
  return MAKES_NAMES.test(module) || module.split(/\W+/).includes(name);
}

/** Decorators that rename arguments, and tables of attributes, name them in quotes. */
function isQuoted({ file }: Declaration, name: string): boolean {
  const text = readFileSync(file, "utf8");
  return text.includes(`"${name}"`) || text.includes(`'${name}'`);
}

function nameDeclaredAt({ file, line }: Declaration): string | undefined {
  return /\b(?:class|def) (\w+)/.exec(readFileSync(file, "utf8").split("\n")[line] ?? "")?.[1];
}
