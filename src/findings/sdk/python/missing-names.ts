import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { SyntaxNode } from "@lezer/common";
import { once } from "../../../system/once.ts";
import type { Checked, Lacked, MissingName } from "../checker.ts";
import type { Sdk } from "../install.ts";
import { sdkWithFile } from "../sdk-code.ts";
import { familyOf, type PythonClass } from "./classes.ts";
import { childrenOf, importsIn, nodesOf } from "./outline.ts";
import type { Complaint, Declaration, Document, Pyright } from "./pyright.ts";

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

/** All that is at hand while one sample is looked through. */
interface Survey extends OpenSample, Context {
  complaints: readonly Complaint[];
  /** The nodes from `start` on. */
  written: readonly SyntaxNode[];
  textOf(node: SyntaxNode): string;
}

/** A place that pyright complains of. Some are settled only with an altered copy of the code, once for each `question`. */
type Suspect =
  | { at: number; lacked: Lacked }
  | { at: number; question: string; probe: string; settle(probed: Document): Promise<Lacked | undefined> };

const NO_ATTRIBUTE = "reportAttributeAccessIssue";
const WRONG_VALUE = /^report(ArgumentType|AssignmentType|GeneralTypeIssues)$/;
/** The ways in which a module makes names that no checker can list. */
const MAKES_NAMES = /\b(globals|locals|vars)\(\)|sys\.modules\[(?!["'])|\bsetattr\((?!self|cls)/;
const MOST_PROPERTIES = 200;

/** pyright's complaints say where to look, by their rule and place. What is wrong there is then asked of it. */
export async function missingNamesIn(samples: readonly OpenSample[], context: Context): Promise<Checked[]> {
  const surveyed: { sample: OpenSample; reachedSdk: boolean; suspects: Suspect[] }[] = [];
  for (const sample of samples) surveyed.push({ sample, ...(await lookThrough(sample, context)) });
  const questions = new Map<string, () => Promise<Lacked | undefined>>();
  for (const suspect of surveyed.flatMap(({ suspects }) => suspects)) {
    if ("lacked" in suspect || questions.has(suspect.question)) continue;
    const probed = context.pyright.open(suspect.probe);
    questions.set(
      suspect.question,
      once(() => suspect.settle(probed)),
    );
  }
  const results: Checked[] = [];
  for (const { sample, reachedSdk, suspects } of surveyed) {
    const missing: MissingName[] = [];
    for (const suspect of suspects) {
      const lacked = "lacked" in suspect ? suspect.lacked : await questions.get(suspect.question)?.();
      if (lacked)
        missing.push({ ...lacked, line: sample.code.slice(sample.start, suspect.at).split("\n").length - 1 });
    }
    results.push({ reachedSdk: reachedSdk || missing.length > 0, missing });
  }
  return results;
}

async function lookThrough(
  sample: OpenSample,
  context: Context,
): Promise<{ reachedSdk: boolean; suspects: Suspect[] }> {
  const { code, start, document } = sample;
  const nodes = nodesOf(code);
  const survey: Survey = {
    ...sample,
    ...context,
    complaints: await document.complaints(),
    written: nodes.filter(({ from }) => from >= start),
    textOf: ({ from, to }) => code.slice(from, to),
  };
  const suspects: Suspect[] = [];
  let reachedSdk = false;
  for (const node of nodes) {
    if (node.name === "ImportStatement") suspects.push(...(await inImport(node, survey)));
    if (node.from < start) continue;
    if (node.name === "PropertyName") suspects.push(...(await inAttribute(node, survey)));
    if (node.name === "ArgList") suspects.push(...(await inArguments(node, survey)));
    if (node.name === "String") suspects.push(...(await inKey(node, survey)));
    const isLookedUp =
      node.name === "PropertyName" ||
      (node.name === "VariableName" && /^(ImportStatement|CallExpression)$/.test(node.parent?.name ?? ""));
    reachedSdk ||= isLookedUp && inSdk(await document.definitions(node.from), survey).length > 0;
  }
  return { reachedSdk, suspects };
}

async function inImport(statement: SyntaxNode, survey: Survey): Promise<Suspect[]> {
  const { code, start, document, written, textOf } = survey;
  const namesAt = async ({ from }: SyntaxNode): Promise<string[]> =>
    (await document.completions(from)).map(({ name }) => name);
  const suspects: Suspect[] = [];
  for (const { module, moduleNodes, exported, alias } of importsIn(statement, code)) {
    const [sdk, last] = [survey.sdkOf(module), moduleNodes.at(-1)];
    if (!sdk || !last) continue;
    if (last.from >= start && isWithin(last, /^reportMissingImports$/, survey)) {
      const parent = module.slice(0, module.lastIndexOf("."));
      const known = (await namesAt(last)).map((name) => `${parent}.${name}`);
      const mayExist = MAKES_NAMES.test(textOfModule(sdk, parent));
      suspects.push({
        at: last.from,
        lacked: { sdk, kind: "module", name: module, owner: "the package", known, mayExist },
      });
    }
    if (!exported || !isAt(exported, NO_ATTRIBUTE, survey)) continue;
    const name = textOf(exported);
    const mayExist = mayMake(textOfModule(sdk, module), name);
    const lacked: Lacked = {
      sdk,
      kind: "export",
      name,
      owner: module,
      known: await namesAt(exported),
      mayExist,
    };
    // An import that was supplied for the sample is reported where the sample uses it.
    const uses = written.filter(
      (node) => node.name === "VariableName" && alias && textOf(node) === textOf(alias),
    );
    for (const { from } of exported.from >= start ? [exported] : uses) suspects.push({ at: from, lacked });
  }
  return suspects;
}

async function inAttribute(node: SyntaxNode, survey: Survey): Promise<Suspect[]> {
  const { code, document, textOf, classes } = survey;
  const [receiver, next] = [node.parent?.firstChild, node.parent?.nextSibling?.name];
  // Python lets a sample add an attribute of its own.
  if (!receiver || next === "AssignOp" || !isAt(node, NO_ATTRIBUTE, survey)) return [];
  const name = textOf(node);
  const members = await document.completions(node.from);
  // It is enough that one member of a union has it.
  if (members.some((each) => each.name === name)) return [];
  const visible = members.filter((each) => !each.name.startsWith("_"));
  const modules = (await document.definitions(receiver.to - 1)).filter(({ isModule }) => isModule);

  // The same code, with a name for the receiver and, for a method, a try at each of the receiver's properties.
  let probe = `${code.slice(0, receiver.from)}[(pdesk_it := ${textOf(receiver)})`;
  const properties = visible
    .filter(({ isCallable }) => next === "ArgList" && !isCallable)
    .slice(0, MOST_PROPERTIES);
  const tries = properties.map((property) => {
    probe += `, pdesk_it.${property.name}.${name}`;
    return { property: property.name, at: probe.length - 1 };
  });
  const settle = async (probed: Document): Promise<Lacked | undefined> => {
    const owners = inSdk(
      modules.length > 0 ? modules : await probed.typeDefinitions(receiver.from + 2),
      survey,
    );
    const [owner] = owners;
    if (!owner) return undefined;
    const under: string[] = [];
    for (const { property, at } of tries)
      if (inSdk(await probed.definitions(at), survey).length > 0) under.push(property);
    const lacked = {
      sdk: owner.sdk,
      kind: "member" as const,
      name,
      known: visible.map((each) => each.name),
      under,
    };
    if (owner.isModule) {
      // A submodule is there once anything has imported it.
      if ([name, `${name}.py`].some((each) => existsSync(join(dirname(owner.file), each)))) return undefined;
      return {
        ...lacked,
        owner: textOf(receiver),
        mayExist: mayMake(readFileSync(owner.file, "utf8"), name),
      };
    }
    const names = [...new Set(owners.flatMap((each) => nameDeclaredAt(each) ?? []))];
    const family = (way: "up" | "down"): PythonClass[] =>
      names.flatMap((each) => familyOf(classes(), each, way));
    // Samples do not cast, so one may rightly use what only the real, narrower class has.
    if (names.length === 0 || family("down").some((each) => each.members.has(name))) return undefined;
    const mayExist = family("up").some(({ makesNames }) => makesNames) || isQuoted(owner, name);
    return { ...lacked, owner: names.join(" | "), mayExist };
  };
  const question = [name, next, textOf(receiver), ...members.map((each) => each.name)].join(" ");
  return [{ at: node.from, question, probe: `${probe}][0]${code.slice(receiver.to)}`, settle }];
}

async function inArguments(list: SyntaxNode, survey: Survey): Promise<Suspect[]> {
  const { document, complaints, textOf, classes } = survey;
  const called = list.parent?.name === "CallExpression" && list.parent.firstChild;
  const keywords = childrenOf(list).filter((each) => each.nextSibling?.name === "AssignOp");
  if (!called || keywords.length === 0) return [];
  // Where there are overloads, the complaint is about the whole call.
  if (
    !complaints.some(
      ({ rule, from, to }) => rule === "reportCallIssue" && from >= called.from && to <= list.to,
    )
  )
    return [];
  const signatures = await document.signatures(list.from + 1);
  const parameters = signatures.flat();
  const [callee] = inSdk(await document.definitions(called.to - 1), survey);
  if (!callee || signatures.length === 0 || parameters.some((each) => each.startsWith("**"))) return [];
  const known = [...new Set(parameters.flatMap((each) => /^\w+/.exec(each) ?? []))];
  const owner = nameDeclaredAt(callee) ?? textOf(called);
  const models = familyOf(classes(), owner, "up").filter(({ members }) => !members.has("__init__"));
  return keywords.flatMap((keyword) => {
    const name = textOf(keyword);
    // A model's field that has an alias is often taken under both names.
    if (known.includes(name) || models.some(({ members }) => members.has(name))) return [];
    const mayExist = isQuoted(callee, name) || models.some(({ makesNames }) => makesNames);
    return { at: keyword.from, lacked: { sdk: callee.sdk, kind: "argument", name, owner, known, mayExist } };
  });
}

/** A key of a TypedDict, in a literal or between brackets. */
async function inKey(node: SyntaxNode, survey: Survey): Promise<Suspect[]> {
  const { document, textOf, classes } = survey;
  const { parent, nextSibling } = node;
  const isInLiteral = parent?.name === "DictionaryExpression" && nextSibling?.name === ":";
  const holder = isInLiteral ? parent : parent?.name === "Subscript" && parent.parent;
  const unquoted = (text: string): string | undefined => /^["'](\w+)["']$/.exec(text)?.[1];
  const name = unquoted(textOf(node));
  if (!holder || !name || !isWithin(holder, WRONG_VALUE, survey)) return [];
  const known = (await document.completions(node.from + 1)).flatMap((each) => unquoted(each.name) ?? []);
  if (known.length === 0 || known.includes(name)) return [];
  // pyright offers the keys and does not say whose they are.
  const has = (each: PythonClass, keys: readonly string[]): boolean => {
    const family = familyOf(classes(), each.name, "up");
    return keys.every((key) => family.some(({ members }) => members.has(key)));
  };
  const owners = classes().filter((each) => known.some((key) => each.members.has(key)) && has(each, known));
  const [owner] = owners.toSorted((a, b) => a.members.size - b.members.size);
  const sdk = owner && survey.sdkOf(owner.module);
  if (!sdk || owners.some((each) => has(each, [name]))) return [];
  return [{ at: node.from, lacked: { sdk, kind: "key", name, owner: owner.name, known, isData: true } }];
}

function isAt(node: SyntaxNode, rule: string, { complaints }: Survey): boolean {
  return complaints.some((each) => each.rule === rule && each.from === node.from && each.to === node.to);
}

function isWithin(node: SyntaxNode, rule: RegExp, { complaints }: Survey): boolean {
  return complaints.some((each) => each.from <= node.from && node.to <= each.to && rule.test(each.rule));
}

function inSdk(places: readonly Declaration[], { sdks }: Context): (Declaration & { sdk: Sdk })[] {
  return places.flatMap((place) => {
    const sdk = sdkWithFile(sdks, place.file);
    return sdk ? { ...place, sdk } : [];
  });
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
