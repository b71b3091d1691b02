import { readdirSync } from "node:fs";
import { Shelfmark } from "./vendor/shelfmark/index.js";

const commands = readdirSync(new URL("commands", import.meta.url)).map((file) => file.replace(/\.js$/, ""));
const [name, ...args] = process.argv.slice(2);

if (!commands.includes(name)) {
  console.error(`Usage: node desk.js ${commands.join("|")}`);
  process.exit(2);
}

try {
  const { default: command } = await import(`./commands/${name}.js`);
  await command({ shelfmark: new Shelfmark(), args, print: console.log });
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
