import { join } from "node:path";
import { compile } from "./compile.ts";

process.chdir(join(import.meta.dir, ".."));

const [outfile = "dist/pdesk"] = process.argv.slice(2);
await compile(outfile);
console.error(`Built ${outfile}`);
