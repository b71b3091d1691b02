import { existsSync } from "node:fs";
import { join } from "node:path";
import { once } from "../../../system/once.ts";
import { type Checked, type Checker, expressionOf, type Reading, type Value } from "../checker.ts";
import type { Sdk } from "../install.ts";
import { classesOf } from "./classes.ts";
import { missingNamesIn, type OpenSample } from "./missing-names.ts";
import { importsIn, nodesOf, outlineOf } from "./outline.ts";
import { startPyright } from "./pyright.ts";

export async function pythonChecker(
  packages: string,
  sdks: readonly Sdk[],
  signal: AbortSignal,
): Promise<Checker> {
  const pyright = await startPyright(
    packages,
    sdks.map(({ base }) => base),
    signal,
  );
  const classes = once(() => sdks.flatMap(classesOf));
  const sdkOf = (module: string): Sdk | undefined =>
    sdks.find(({ modules }) => modules.some((name) => `${module}.`.startsWith(`${name}.`)));
  const isDependency = (module: string): boolean => {
    const [top = ""] = module.split(".");
    const isNamespace = sdks.some(({ modules }) => modules.some((name) => name.startsWith(`${module}.`)));
    const isInstalled = sdks.some(
      ({ base }) => existsSync(join(base, top)) || existsSync(join(base, `${top}.py`)),
    );
    return top !== "" && isInstalled && !isNamespace && !sdkOf(module);
  };

  const open = ({ outline, given }: Reading): OpenSample => {
    const prelude = [...given].map(([name, value]) => `${declarationOf(name, value)}\n`).join("");
    // What was installed for the SDK is not the SDK, and may not be the version that the sample is for.
    const imports = nodesOf(outline.code).flatMap((node) =>
      node.name === "ImportStatement" ? importsIn(node, outline.code) : [],
    );
    let { code } = outline;
    for (const {
      module,
      moduleNodes: [first],
    } of imports)
      if (first && isDependency(module)) code = `${code.slice(0, first.from)}_${code.slice(first.from + 1)}`;
    return { code: prelude + code, start: prelude.length, document: pyright.open(prelude + code) };
  };

  return {
    sdkOf,
    mainModules: sdks.flatMap(({ modules }) => modules),
    outline: outlineOf,
    async membersOf(values) {
      const probes = values.map((value) => `${declarationOf("it", value)}\nit.`);
      const members: Set<string>[] = [];
      for (const [document, at] of probes.map((code) => [pyright.open(code), code.length] as const))
        members.push(new Set((await document.completions(at)).map(({ name }) => name)));
      return members;
    },
    instances: async () =>
      classes().map(({ name, module, members }) => ({
        className: name,
        value: { module, exported: name, steps: [{ before: "", after: "()", shape: "()" }] },
        members,
      })),
    check: (readings): Promise<Checked[]> =>
      missingNamesIn(readings.map(open), { pyright, sdks, sdkOf, classes }),
    [Symbol.asyncDispose]: () => pyright[Symbol.asyncDispose](),
  };
}

function declarationOf(name: string, value: Value): string {
  const { module, exported, steps } = value;
  const imported = steps.length === 0 ? name : `pdesk_${name}`;
  const line = exported
    ? `from ${module} import ${exported} as ${imported}`
    : `import ${module} as ${imported}`;
  return steps.length === 0 ? line : `${line}\n${name} = ${expressionOf(value, imported)}`;
}
