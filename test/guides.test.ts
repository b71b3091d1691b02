import { expect, test } from "bun:test";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { COMMANDS } from "../src/cli/catalogue.ts";
import { TERMS } from "../src/show/html/terms.tsx";
import { BINARY, folder, PROJECT, withRights } from "./support/pdesk.ts";
import { blocksOf, commandsOf, EXAMPLE, README } from "./support/readme.ts";

const GUIDES = readdirSync(join(PROJECT, "docs/guides")).map((name) => [
  name,
  readFileSync(join(PROJECT, "docs/guides", name), "utf8"),
]);

/** A page writes … for what it leaves out, and a test's server cannot have the port that the page shows. */
function patternOf(shown) {
  const parts = shown.split("…").map((part) => RegExp.escape(part.trim()));
  return new RegExp(parts.join("[^]*").replace(/878[78]/g, "\\d+"));
}

test.concurrent.each(GUIDES)("%s opens with a command that prints what it shows", async (_, page) => {
  const cwd = folder();
  cpSync(EXAMPLE, cwd, { recursive: true });
  const words = commandsOf(page)[0].split(" ").slice(1);
  const serves = ["serve", "listen"].includes(words[0]);
  const shown = patternOf(blocksOf("text", page)[0]);
  await using child = Bun.spawn(
    ["sh", "-c", `exec pdesk ${withRights(words).join(" ")} ${serves ? "--port 0" : ""} 2>&1`],
    { cwd, env: { PATH: `${dirname(BINARY)}:${process.env.PATH}`, HOME: folder() } },
  );
  let printed = "";
  for await (const chunk of child.stdout.pipeThrough(new TextDecoderStream())) {
    printed += chunk;
    if (serves && shown.test(printed)) break;
  }
  expect(printed).toMatch(shown);
  if (!serves) expect(await child.exited).toBe(words[0] === "audit" ? 1 : 0);
});

test("every command and flag that the README and the guides name exists", async () => {
  const flagsIn = (text) => text.match(/(?<![\w-])--[a-z][\w-]*/g) ?? [];
  const flags = {};
  for (const [name, { load }] of Object.entries(COMMANDS)) {
    const help = await (await load()).default.help();
    flags[name] = help.match(/(?<=^ +)--[\w-]+/gm);
  }
  const unknown = [["README.md", README], ...GUIDES].flatMap(([name, page]) => {
    const inText = Array.from(page.replace(/```[\s\S]*?```/g, "").matchAll(/`([^`]+)`/g), ([, code]) => code);
    return [...commandsOf(page), ...inText].flatMap((line) => {
      const command = /^pdesk (\S+)/.exec(line)?.[1];
      if (!command && !line.startsWith("--")) return [];
      const known = command ? flags[command] : Object.values(flags).flat();
      return known && flagsIn(line).every((flag) => known.includes(flag)) ? [] : `${name}: ${line}`;
    });
  });
  expect(unknown).toEqual([]);
});

test("the glossary explains each of the report's terms in the report's words", () => {
  const glossary = readFileSync(join(PROJECT, "docs/glossary.md"), "utf8").replace(/\]\([^)]*\)/g, "]");
  expect(TERMS.filter(([name, , meaning]) => !glossary.includes(`| [${name}] | ${meaning}`))).toEqual([]);
});
