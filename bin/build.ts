import { join } from "node:path";

process.chdir(join(import.meta.dir, ".."));

await Bun.build({
  entrypoints: ["bin/pdesk.ts"],
  format: "esm",
  bytecode: true,
  splitting: true,
  minify: true,
  compile: {
    outfile: "dist/pdesk",
    assets: ["./eval-data"],
    // With these on, the binary would take settings and preload code from whatever folder it starts in.
    autoloadDotenv: false,
    autoloadBunfig: false,
  },
});
console.error("Built dist/pdesk");
