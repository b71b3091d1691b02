import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type TS from "typescript-api";
import { isInside } from "../../../system/disk-paths.ts";
import { usageError } from "../../../system/error.ts";
import { asObject, parseJson } from "../../../system/json.ts";
import { orElse } from "../../../system/or-else.ts";
import { type Checked, type Checker, expressionOf, type Value } from "../checker.ts";
import type { Sdk } from "../install.ts";
import { sdkWithFile } from "../sdk-code.ts";
import { missingNameFinder } from "./missing-names.ts";
import { moduleRequiredAs, outlineOf, parse, REQUIRED_WHOLE, type TypeScript } from "./outline.ts";

/** The samples are only ever in memory. */
const SAMPLES = "/pdesk-samples";
/** Where a package that has not been built keeps its source. */
const SOURCES = ["src/index.ts", "index.ts", "src/index.js"];

/** The compiler is loaded into this process from `packages`, where it was installed. */
export function typescriptChecker(packages: string, sdks: readonly Sdk[], signal: AbortSignal): Checker {
  const compiler = join(packages, "typescript/lib/typescript.js");
  const ts: TypeScript = createRequire(compiler)(compiler);
  const sdkOf = (module: string): Sdk | undefined =>
    sdks.find(({ modules }) => modules.some((name) => module === name || module.startsWith(`${name}/`)));
  const analyse = analyser(ts, packages, sdks, sdkOf);
  const mainModules = sdks.flatMap(({ modules }) => modules);

  return {
    sdkOf,
    mainModules,
    outline: (code) => outlineOf(ts, code),
    async membersOf(values) {
      const { types, files } = analyse(values.map((value) => `${declarationOf("it", value)}\nit`));
      return files.map(({ statements }) => {
        const last = statements.at(-1);
        if (!last || !ts.isExpressionStatement(last)) return new Set();
        const type = types.getNonNullableType(types.getTypeAtLocation(last.expression));
        const parts = type.isUnion() ? type.types : [type];
        return new Set(parts.flatMap((part) => part.getProperties().map(({ name }) => name)));
      });
    },
    async instances() {
      const { types, files } = analyse(mainModules.map((module) => `import * as it from "${module}"`));
      return files.flatMap(({ statements: [statement] }, index) => {
        const module = mainModules[index] ?? "";
        const symbol =
          statement &&
          ts.isImportDeclaration(statement) &&
          types.getSymbolAtLocation(statement.moduleSpecifier);
        return (symbol ? types.getExportsOfModule(symbol) : []).flatMap((exported) => {
          const instance = types.getTypeOfSymbol(exported).getConstructSignatures()[0]?.getReturnType();
          if (!instance?.symbol) return [];
          const steps = [{ before: "new ", after: "()", shape: "()" }];
          return {
            className: instance.symbol.name,
            value: { module, exported: exported.name, steps },
            members: new Set(instance.getProperties().map(({ name }) => name)),
          };
        });
      });
    },
    async check(readings) {
      const preludes = readings.map(({ outline, given }) => {
        const required = [...new Set(outline.code.match(/\bpdesk_required_\w+/g))];
        return [
          "export {};",
          ...[...given].map(([name, value]) => declarationOf(name, value)),
          ...required.map(
            (name) => `import ${name} = require(${JSON.stringify(moduleRequiredAs(name) ?? "")});`,
          ),
          "",
        ].join("\n");
      });
      const { program, types, files } = analyse(
        readings.map(({ outline }, index) => preludes[index] + outline.code),
      );
      const find = missingNameFinder({
        ...{ ts, program, types, sdkOf },
        isSample: (file) => isInside(SAMPLES, file),
        sdkWithFile: (file) =>
          isInside(SAMPLES, file) || isInside(packages, file)
            ? undefined
            : (sdkWithFile(sdks, file) ?? sdks[0]),
      });
      const results: (Checked | undefined)[] = [];
      for (const [index, file] of files.entries()) {
        // The checker never waits, so Ctrl-C would not be heard until the end.
        await new Promise(setImmediate);
        signal.throwIfAborted();
        // The compiler asserts things of its input that a garbled sample need not keep to.
        results.push(orElse(() => find(file, preludes[index]?.length ?? 0), undefined));
      }
      return results;
    },
    [Symbol.asyncDispose]: async () => undefined,
  };
}

function declarationOf(name: string, value: Value): string {
  const { module, exported, steps } = value;
  const imported = steps.length === 0 ? name : `pdesk_${name}`;
  const from = JSON.stringify(module);
  const clause =
    exported === undefined ? `* as ${imported}` : `{ ${JSON.stringify(exported)} as ${imported} }`;
  const line =
    exported === REQUIRED_WHOLE ? `import ${imported} = require(${from});` : `import ${clause} from ${from};`;
  return steps.length === 0 ? line : `${line} const ${name} = ${expressionOf(value, imported)};`;
}

/** Makes one program of any number of samples. The SDK's files are parsed once for all of them. */
function analyser(
  ts: TypeScript,
  packages: string,
  sdks: readonly Sdk[],
  sdkOf: (module: string) => Sdk | undefined,
): (samples: readonly string[]) => { program: TS.Program; types: TS.TypeChecker; files: TS.SourceFile[] } {
  const options: TS.CompilerOptions = {
    target: ts.ScriptTarget.ESNext,
    module: ts.ModuleKind.Preserve,
    moduleResolution: ts.ModuleResolutionKind.Bundler,
    customConditions: ["node"],
    jsx: ts.JsxEmit.Preserve,
    strict: true,
    allowJs: true,
    maxNodeModuleJsDepth: 20,
    noEmit: true,
    types: ["node"],
    typeRoots: [join(packages, "@types")],
  };
  const disk = ts.createCompilerHost(options, true);
  const cache = ts.createModuleResolutionCache("/", (name) => name, options);
  const parsed = new Map<string, TS.SourceFile | undefined>();

  const resolve = (
    module: string,
    from: string,
    mode?: TS.ResolutionMode,
  ): TS.ResolvedModuleFull | undefined =>
    ts.resolveModuleName(module, from, options, disk, cache, undefined, mode).resolvedModule;
  // A sample's other imports stay unknown, even where the SDK has installed the same package for itself.
  const resolveForSample = (module: string, mode?: TS.ResolutionMode): TS.ResolvedModuleFull | undefined => {
    const sdk = sdkOf(module);
    if (!sdk) return undefined;
    const from = join(sdk.base, "sample.ts");
    const found =
      resolve(module, from, mode) ??
      resolve(module, from, ts.ModuleKind.ESNext) ??
      resolve(module, from, ts.ModuleKind.CommonJS);
    if (found || !sdk.modules.includes(module)) return found;
    const source = SOURCES.map((path) => join(sdk.own[0] ?? "", path)).find((path) => existsSync(path));
    return source === undefined ? undefined : resolve(source.replace(/\.ts$/, ""), from);
  };
  for (const { modules, label } of sdks)
    if (!modules.every((module) => resolveForSample(module)) && !hasOnlySubpaths(modules))
      throw usageError(
        "bad_sdk",
        `The file that ${label} names as its entry is not there.`,
        "Build the package first.",
      );

  function hasOnlySubpaths([module = ""]: readonly string[]): boolean {
    const { exports } = asObject(
      parseJson(disk.readFile(join(sdkOf(module)?.own[0] ?? "", "package.json")) ?? ""),
    );
    return !("." in asObject(exports)) && Object.keys(asObject(exports)).some((key) => key.startsWith("./"));
  }

  return (samples) => {
    const files = samples.map((code, index) => parse(ts, `${SAMPLES}/${index}.ts`, code));
    const byName = new Map(files.map((file) => [file.fileName, file]));
    const program = ts.createProgram([...byName.keys()], options, {
      ...disk,
      getDefaultLibLocation: () => join(packages, "typescript/lib"),
      getDefaultLibFileName: () => join(packages, "typescript/lib", ts.getDefaultLibFileName(options)),
      getSourceFile: (name, version) =>
        byName.get(name) ??
        (isInside(SAMPLES, name)
          ? undefined
          : parsed.getOrInsertComputed(name, () => disk.getSourceFile(name, version))),
      resolveModuleNameLiterals: (literals, from, _redirect, _options, file) =>
        literals.map((literal) => {
          const mode = ts.getModeForUsageLocation(file, literal, options);
          return {
            resolvedModule: byName.has(from)
              ? resolveForSample(literal.text, mode)
              : resolve(literal.text, from, mode),
          };
        }),
    });
    return { program, types: program.getTypeChecker(), files };
  };
}
