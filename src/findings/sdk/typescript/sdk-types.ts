import type TS from "typescript-api";
import { once } from "../../../system/once.ts";
import { shortened } from "../../../system/text/short-text.ts";
import type { Lacked } from "../checker.ts";
import type { Sdk } from "../install.ts";
import { filesOf } from "../sdk-code.ts";
import type { Analysis } from "./missing-names.ts";

/** What the SDK's types have and lack. */
interface SdkTypes {
  /** A name is present if any of the types has it, and unknown unless all of them are closed and one is the SDK's. */
  lookUp(owners: readonly TS.Type[], name: string, kind: "member" | "key"): "present" | "unknown" | Lacked;
  lackedExport(module: TS.Symbol, name: string, written: string): Lacked | undefined;
  /** For a type's name, such as `Acme.Order`. */
  lackedInNamespace(name: TS.QualifiedName): Lacked | undefined;
  propertyTypes(owners: readonly TS.Type[], name: string): TS.Type[];
  elementTypes(owners: readonly TS.Type[]): TS.Type[];
}

/** The ways in which JavaScript makes names that no checker can list. */
const MAKES_NAMES =
  /Object\.(assign|defineProperty|defineProperties|setPrototypeOf)\((?!exports, ["']__esModule)(this|(module\.)?exports|[\w$.]+\.prototype)|\b(this|self|exports|prototype)\[[^\]\n]{1,80}\] ?=[^=]|new Proxy\b|\b(inherits|mixin|extend|__exportStar)\(/;
const LONGEST_TYPE_NAME = 60;

export function sdkTypes({ ts, program, types, sdkWithFile, isSample }: Analysis): SdkTypes {
  const { Any, Unknown, Never, NonPrimitive, Instantiable, Object: Structured, Intersection } = ts.TypeFlags;
  const partsOf = (all: readonly TS.Type[]): TS.Type[] =>
    all.flatMap((type) => (type.isUnion() ? type.types : type));
  const sdkOfSymbol = (symbol: TS.Symbol | undefined): Sdk | undefined =>
    symbol?.declarations?.map((node) => sdkWithFile(node.getSourceFile().fileName)).find(Boolean);
  /** `Partial<Options>` is declared by the language, and its properties by the SDK. */
  const sdkOfType = (type: TS.Type): Sdk | undefined =>
    sdkOfSymbol(type.symbol) ?? type.getProperties().values().map(sdkOfSymbol).find(Boolean);
  const isScript = (node: TS.Node): boolean => /\.[cm]?jsx?$/.test(node.getSourceFile().fileName);
  const target = (symbol: TS.Symbol): TS.Symbol =>
    symbol.flags & ts.SymbolFlags.Alias ? types.getAliasedSymbol(symbol) : symbol;

  /** Whether something that it extends or re-exports could not be found, or is made as the code runs. */
  const hasGap = (symbol: TS.Symbol | undefined, seen = new Set<TS.Symbol>()): boolean => {
    if (!symbol || seen.has(symbol)) return false;
    seen.add(symbol);
    return (symbol.declarations ?? []).some((node) => {
      if (isScript(node) && MAKES_NAMES.test(node.getSourceFile().text)) return true;
      if (ts.isSourceFile(node))
        return node.statements.some((each) => {
          if (!ts.isExportDeclaration(each) || each.exportClause || !each.moduleSpecifier) return false;
          const from = types.getSymbolAtLocation(each.moduleSpecifier);
          return !from || hasGap(from, seen);
        });
      return basesOf(node).some((base) => base.flags & Any || hasGap(base.symbol, seen));
    });
  };
  const basesOf = (node: TS.Node): TS.Type[] =>
    (ts.isClassLike(node) || ts.isInterfaceDeclaration(node) ? (node.heritageClauses ?? []) : [])
      .filter(({ token }) => token === ts.SyntaxKind.ExtendsKeyword)
      .flatMap((clause) => clause.types.map((each) => types.getTypeAtLocation(each)));

  const isOpen = (type: TS.Type): boolean => {
    if (type.flags & (Any | Unknown | Never | NonPrimitive | Instantiable)) return true;
    if (type.isIntersection()) return type.types.some(isOpen);
    if (!(type.flags & Structured)) return false;
    if (types.getIndexInfosOfType(type).some(({ keyType }) => !(keyType.flags & ts.TypeFlags.Number)))
      return true;
    const isCallable = type.getCallSignatures().length + type.getConstructSignatures().length > 0;
    // A sample's own type says nothing of what the SDK has.
    const isSamples = type.symbol?.declarations?.some((node) => isSample(node.getSourceFile().fileName));
    return isSamples || (!isCallable && type.getProperties().length === 0) || hasGap(type.symbol);
  };

  /** The SDK's classes and interfaces that extend something, by the names of their own members. */
  const heirs = once(() => {
    const byMember = new Map<string, (TS.ClassLikeDeclaration | TS.InterfaceDeclaration)[]>();
    const visit = (node: TS.Node): void => {
      if (ts.isModuleDeclaration(node) || ts.isModuleBlock(node) || ts.isSourceFile(node))
        node.forEachChild(visit);
      if (!(ts.isClassLike(node) || ts.isInterfaceDeclaration(node)) || !node.heritageClauses) return;
      for (const { name } of node.members)
        if (name && ts.isIdentifier(name)) byMember.getOrInsert(name.text, []).push(node);
    };
    for (const file of program.getSourceFiles()) if (sdkWithFile(file.fileName)) visit(file);
    return byMember;
  });
  const descendsFrom = (node: TS.Node, ancestor: TS.Symbol, depth = 0): boolean =>
    depth < 10 &&
    basesOf(node).some(
      ({ symbol }) =>
        symbol === ancestor || symbol?.declarations?.some((each) => descendsFrom(each, ancestor, depth + 1)),
    );

  const wordsOf = new Map<Sdk, { run: Set<string>; declared: Set<string> }>();
  /** Whether the SDK's JavaScript has a word that none of its declarations has, so that they are not complete. */
  const isUndeclared = (sdk: Sdk, name: string): boolean => {
    const { run, declared } = wordsOf.getOrInsertComputed(sdk, () => {
      const words = { run: new Set<string>(), declared: new Set<string>() };
      for (const { path, text } of filesOf(sdk, /\.[cm]?[jt]sx?$/)) {
        const isRun = /\.[cm]?jsx?$/.test(path);
        // In code, only what is used as a property or defined as a method, which leaves out messages and comments.
        for (const [word] of text.matchAll(
          isRun ? /(?<=[\w)\]]\.)[\w$]+|(?<![\w$])[\w$]+(?=[(:])/g : /[\w$]+/g,
        ))
          words[isRun ? "run" : "declared"].add(word);
      }
      return words;
    });
    return run.has(name) && !declared.has(name);
  };

  const namesIn = (module: TS.Symbol): string[] => {
    const assigned = module.exports?.get(ts.InternalSymbolName.ExportEquals);
    const properties = assigned ? types.getTypeOfSymbol(assigned).getProperties() : [];
    return [...types.getExportsOfModule(module), ...properties].map(({ name }) => name);
  };

  const lackedExport: SdkTypes["lackedExport"] = (module, name, written) => {
    const sdk = sdkOfSymbol(module);
    const known = namesIn(module);
    const assigned = module.exports?.get(ts.InternalSymbolName.ExportEquals);
    if (!sdk || known.length === 0 || known.includes(name) || hasGap(module)) return undefined;
    if (assigned && isOpen(types.getTypeOfSymbol(assigned))) return undefined;
    return {
      sdk,
      kind: "export",
      name,
      owner: written,
      known,
      mayExist: name !== "default" && isUndeclared(sdk, name),
    };
  };

  const propertyOf = (type: TS.Type, name: string): TS.Symbol | undefined =>
    types.getPropertyOfType(types.getApparentType(type), name);

  return {
    lackedExport,
    lackedInNamespace({ left, right }) {
      const symbol = types.getSymbolAtLocation(left);
      const space = symbol && target(symbol);
      const isNamespace = space && space.flags & ts.SymbolFlags.Namespace;
      const isValue = space && propertyOf(types.getTypeOfSymbol(space), right.text);
      return isNamespace && !isValue && right.text
        ? lackedExport(space, right.text, left.getText())
        : undefined;
    },
    lookUp(owners, name, kind) {
      const parts = partsOf(owners).filter(
        (type) => kind === "member" || !(types.isArrayLikeType(type) && !isOpen(type)),
      );
      const present = parts.flatMap((type) => propertyOf(type, name) ?? []);
      if (present.length > 0) return present.some(sdkOfSymbol) ? "present" : "unknown";
      if (parts.some(isOpen)) return "unknown";
      const objects = parts.filter(({ flags }) => flags & (Structured | Intersection));
      const owner = objects.find(sdkOfType);
      const sdk = owner && sdkOfType(owner);
      if (!owner || !sdk) return "unknown";
      const declaration = owner.symbol?.declarations?.[0];
      if (declaration && ts.isSourceFile(declaration)) {
        // Declarations often call the default export what `require` returns.
        const fallback = propertyOf(owner, "default");
        if (name === "default" || (fallback && propertyOf(types.getTypeOfSymbol(fallback), name)))
          return "unknown";
        return lackedExport(owner.symbol, name, sdk.modules[0] ?? "") ?? "unknown";
      }
      // What JavaScript takes apart, or gives as a default, is not all that it accepts.
      const isInferred = owner.getProperties().some(({ valueDeclaration: node }) => !node || isScript(node));
      if (kind === "key" && isInferred && !owner.getProperties().some(isDocumented)) return "unknown";
      // JavaScript has no casts, so a sample may rightly use what only the real, narrower type has.
      const isOfHeir = (type: TS.Type): boolean =>
        heirs()
          .get(name)
          ?.some((heir) => type.symbol && descendsFrom(heir, type.symbol)) ?? false;
      if (objects.some(isOfHeir)) return "unknown";

      const properties = objects.flatMap((type) => type.getProperties());
      const holds = (property: TS.Symbol): boolean =>
        Boolean(sdkOfSymbol(propertyOf(types.getNonNullableType(types.getTypeOfSymbol(property)), name)));
      const under = [
        ...new Set(properties.filter((each) => isPublic(each) && holds(each)).map((each) => each.name)),
      ];
      const hasMethods = properties.some(({ flags }) => flags & ts.SymbolFlags.Method);
      return {
        ...{ sdk, kind, name, under: kind === "member" ? under : [] },
        owner: nameOf(owners.length === 1 ? types.getNonNullableType(owners[0] ?? owner) : owner),
        known: [...new Set(properties.filter(isPublic).map((each) => each.name))],
        isData: kind === "key" || !hasMethods,
        mayExist: under.length === 0 && isUndeclared(sdk, name),
      };
    },
    propertyTypes: (owners, name) =>
      partsOf(owners).flatMap((type) => {
        const property = propertyOf(type, name);
        if (property) return types.getTypeOfSymbol(property);
        return type.getStringIndexType() ?? (isOpen(type) ? types.getAnyType() : []);
      }),
    elementTypes: (owners) =>
      partsOf(owners).flatMap(
        (type) => type.getNumberIndexType() ?? (isOpen(type) ? types.getAnyType() : []),
      ),
  };

  function isDocumented({ declarations }: TS.Symbol): boolean {
    return declarations?.some((node) => !isScript(node) || node.flags & ts.NodeFlags.JSDoc) ?? false;
  }

  function isPublic({ name, valueDeclaration: node }: TS.Symbol): boolean {
    const isHidden =
      node && ts.getCombinedModifierFlags(node) & ts.ModifierFlags.NonPublicAccessibilityModifier;
    return !isHidden && !/^[_#]/.test(name);
  }

  function nameOf(type: TS.Type): string {
    const [written = ""] = types
      .typeToString(type)
      .split(/(?<=^(?!Partial|Omit|Pick|Readonly|Required)\w+)</);
    return shortened(written, LONGEST_TYPE_NAME);
  }
}
