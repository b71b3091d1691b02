/**
 * Playwright requires two of its own files by their path on this machine, which the bundler cannot follow.
 * The bundler would also write that path into the binary, in place of `__dirname`.
 */
const portablePlaywright: Bun.BunPlugin = {
  name: "portable-playwright",
  setup(build) {
    const filter = /playwright-core[\\/]lib[\\/](coreBundle|serverRegistry|package|utilsBundle)\.js$/;
    const byPath = /require\(\w+\.default\.join\(packageRoot, "(\w+\.json)"\)\)/g;
    build.onLoad({ filter }, async ({ path }) => {
      const source = await Bun.file(path).text();
      const contents = source
        .replace(byPath, 'require("../$1")')
        .replace(/\b__(dir|file)name\b/g, "pathOfPdesk");
      if (contents === source)
        throw new Error(`${path} has changed: see whether it still needs this plugin.`);
      return { contents: `"use strict"; var pathOfPdesk = process.execPath; ${contents}`, loader: "js" };
    });
  },
};

/** Writes the executable, from the project's root, and gives the files that went into it. The default target is this machine. */
export async function compile(outfile: string, target?: Bun.Build.CompileTarget): Promise<string[]> {
  const { metafile } = await Bun.build({
    entrypoints: ["bin/pdesk.ts"],
    format: "esm",
    bytecode: true,
    splitting: true,
    minify: true,
    metafile: true,
    plugins: [portablePlaywright],
    compile: {
      outfile,
      ...(target && { target }),
      assets: ["./eval-data"],
      // With these on, the binary would take settings and preload code from whatever folder it starts in.
      autoloadDotenv: false,
      autoloadBunfig: false,
      // Most of a command's code runs too seldom to repay being optimised. A hot loop still gets there.
      jitPolicy: 16,
    },
  });
  if (!metafile) throw new Error("Bun did not say which files it bundled.");
  return Object.keys(metafile.inputs);
}
