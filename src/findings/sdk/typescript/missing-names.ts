import type TS from "typescript-api";
import { orElse } from "../../../system/or-else.ts";
import type { Checked, Lacked } from "../checker.ts";
import type { Sdk } from "../install.ts";
import { moduleRequiredAs, type TypeScript } from "./outline.ts";
import { sdkTypes } from "./sdk-types.ts";

export interface Analysis {
  ts: TypeScript;
  program: TS.Program;
  types: TS.TypeChecker;
  sdkOf(module: string): Sdk | undefined;
  isSample(file: string): boolean;
  /** Undefined for a sample, and for the types of the language and of Node.js. */
  sdkWithFile(file: string): Sdk | undefined;
}

/**
 * Asks the checker for the type behind each name of a sample, which begins at `start` in its file. The compiler's own
 * errors would not do: they stop at the first wrong key, and blame a union for what only some of its members lack.
 */
export function missingNameFinder(analysis: Analysis): (file: TS.SourceFile, start: number) => Checked {
  const { ts, types, sdkOf } = analysis;
  const sdk = sdkTypes(analysis);

  return (file, start) => {
    const result: Checked = { reachedSdk: false, missing: [] };
    const lineOf = (position: number): number => file.getLineAndCharacterOfPosition(position).line;
    const report = (node: TS.Node, missing: Lacked): void => {
      result.reachedSdk = true;
      result.missing.push({ ...missing, line: lineOf(node.getStart()) - lineOf(start) });
    };
    /** An import that was supplied for the sample is reported where it is used, and a written one also at each `new`. */
    const lackedImports = new Map<string, { missing: Lacked; isWritten: boolean }>();

    const lookUp = (
      node: TS.Node,
      name: string,
      owners: readonly TS.Type[],
      kind: "member" | "key",
    ): void => {
      const found = sdk.lookUp(owners, name, kind);
      if (found === "present") result.reachedSdk = true;
      else if (found !== "unknown") report(node, found);
    };

    const checkModule = (node: TS.Node, module: string, symbol: TS.Symbol | undefined): void => {
      const owner = sdkOf(module);
      if (!owner || symbol?.declarations?.length) return;
      // A style sheet, or a file that the compiler does not read. An unbuilt folder has no subpaths to go by.
      const resolves = (name: string): boolean =>
        orElse(() => Boolean(Bun.resolveSync(name, owner.base)), false);
      if (!resolves(module) && owner.modules.every(resolves) && !/\.\w+$/.test(module))
        report(node, { sdk: owner, kind: "module", name: module, owner: "the package", known: [] });
    };

    const checkImport = (node: TS.ImportDeclaration): void => {
      if (!ts.isStringLiteral(node.moduleSpecifier) || !sdkOf(node.moduleSpecifier.text)) return;
      const module = types.getSymbolAtLocation(node.moduleSpecifier);
      const isWritten = node.getStart() >= start;
      if (isWritten) checkModule(node.moduleSpecifier, node.moduleSpecifier.text, module);
      const { name, namedBindings } = node.importClause ?? {};
      const named = namedBindings && ts.isNamedImports(namedBindings) ? namedBindings.elements : [];
      const imports = named.map((each) => ({
        local: each.name,
        exported: (each.propertyName ?? each.name).text,
      }));
      for (const { local, exported } of name ? [{ local: name, exported: "default" }, ...imports] : imports) {
        const alias = types.getSymbolAtLocation(local);
        if (!module || !alias || !(alias.flags & ts.SymbolFlags.Alias)) continue;
        const missing =
          types.isUnknownSymbol(types.getAliasedSymbol(alias)) &&
          sdk.lackedExport(module, exported, node.moduleSpecifier.text);
        if (missing) lackedImports.set(local.text, { missing, isWritten });
        if (missing && isWritten) report(local, missing);
        result.reachedSdk ||= isWritten;
      }
    };

    /** Holds a literal against every type that could be meant, so that no overload has to be chosen. */
    const expect = (node: TS.Expression, expected: readonly TS.Type[]): void => {
      if (expected.length === 0) return;
      if (ts.isArrayLiteralExpression(node))
        for (const element of node.elements) expect(element, sdk.elementTypes(expected));
      if (!ts.isObjectLiteralExpression(node)) return;
      for (const property of node.properties) {
        const { name } = property;
        if (!name || !(ts.isIdentifier(name) || ts.isStringLiteral(name)) || /^(pdesk_|$)/.test(name.text))
          continue;
        lookUp(name, name.text, expected, "key");
        if (ts.isPropertyAssignment(property))
          expect(property.initializer, sdk.propertyTypes(expected, name.text));
      }
    };

    const checkArguments = (node: TS.CallExpression | TS.NewExpression): void => {
      const literals = (node.arguments ?? [])
        .entries()
        .filter(([, each]) => ts.isObjectLiteralExpression(each) || ts.isArrayLiteralExpression(each));
      if (node.arguments?.some(ts.isSpreadElement)) return;
      for (const [position, literal] of literals) {
        const callee = types.getNonNullableType(types.getTypeAtLocation(node.expression));
        const signatures = ts.isNewExpression(node)
          ? callee.getConstructSignatures()
          : callee.getCallSignatures();
        const taking = signatures.filter(
          ({ parameters, declaration }) =>
            position < parameters.length || (declaration && ts.hasRestParameter(declaration)),
        );
        expect(
          literal,
          taking.map((signature) => signature.getTypeParameterAtPosition(position)),
        );
      }
    };

    const checkMember = (name: TS.Identifier | TS.StringLiteralLike, receiver: TS.Node): void => {
      if (name.text === "" || (ts.isExpression(receiver) && isDeclaredTwice(receiver))) return;
      lookUp(name, name.text, [types.getTypeAtLocation(receiver)], "member");
    };

    /** Within a function a sample is not cut in two, and the checker keeps to the first declaration. */
    const isDeclaredTwice = (node: TS.Expression): boolean => {
      if (!ts.isIdentifier(node))
        return "expression" in node && isDeclaredTwice(node.expression as TS.Expression);
      const block = types.getSymbolAtLocation(node)?.valueDeclaration;
      const scope = ts.findAncestor(block, ts.isBlock);
      const declared = scope?.statements
        .filter(ts.isVariableStatement)
        .flatMap((each) => [...each.declarationList.declarations]);
      const word = (name: TS.BindingName): boolean =>
        name
          .getText()
          .split(/[^\w$]+/)
          .includes(node.text);
      return (declared?.filter(({ name }) => word(name)).length ?? 0) > 1;
    };

    const visit = (node: TS.Node): void => {
      if (ts.isImportDeclaration(node)) checkImport(node);
      if (node.end <= start || ts.isImportDeclaration(node)) return;
      if (ts.isIdentifier(node)) {
        const lacked = lackedImports.get(node.text);
        const isMember = "name" in node.parent && node.parent.name === node;
        const isConstructed = ts.isNewExpression(node.parent) && node.text === lacked?.missing.name;
        if (lacked && (lacked.isWritten ? isConstructed : !isMember)) report(node, lacked.missing);
        const module = moduleRequiredAs(node.text);
        const alias = module && types.getSymbolAtLocation(node);
        if (module && alias) checkModule(node, module, types.getAliasedSymbol(alias));
      } else if (ts.isPropertyAccessExpression(node) && ts.isIdentifier(node.name)) {
        // JavaScript lets a sample add a property of its own.
        const isAssigned =
          ts.isBinaryExpression(node.parent) &&
          node.parent.left === node &&
          node.parent.operatorToken.kind === ts.SyntaxKind.EqualsToken;
        if (!isAssigned) checkMember(node.name, node.expression);
      } else if (ts.isElementAccessExpression(node) && ts.isStringLiteralLike(node.argumentExpression)) {
        checkMember(node.argumentExpression, node.expression);
      } else if (
        ts.isBindingElement(node) &&
        ts.isObjectBindingPattern(node.parent) &&
        !node.dotDotDotToken
      ) {
        const name = node.propertyName ?? node.name;
        if (ts.isIdentifier(name)) checkMember(name, node.parent);
      } else if (ts.isQualifiedName(node)) {
        const missing = sdk.lackedInNamespace(node);
        if (missing) report(node.right, missing);
      } else if (ts.isCallExpression(node) || ts.isNewExpression(node)) {
        checkArguments(node);
      } else if (ts.isVariableDeclaration(node) && node.type && node.initializer) {
        expect(node.initializer, [types.getTypeFromTypeNode(node.type)]);
      }
      node.forEachChild(visit);
    };
    visit(file);
    return result;
  };
}
