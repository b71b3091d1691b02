import {
  lstatSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { usageError, writing } from "../../system/error.ts";
import { orElse } from "../../system/or-else.ts";
import { signatureOf } from "./document.tsx";
import type { Page } from "./frame.tsx";
import { hasView } from "./listed-attempts.ts";
import { withoutFolders } from "./publishable.ts";
import { ATTEMPTS_FOLDER, asFolder, asOneFile, INDEX, pathOf } from "./render.tsx";

const PICTURES_FOLDER = "pictures";
const OPENING_BYTES = 1000;

/** The file to open, and how many of the attempts that have files it leads to. */
export interface Written {
  file: string;
  shown: number;
  of: number;
}

/** `inputs` are the paths that the user named, of which the page keeps only the last parts. */
export async function writePage(target: string, page: Page, inputs: readonly string[]): Promise<Written> {
  const shorten = withoutFolders(inputs);
  if (/[/\\]$/.test(target) || orElse(() => statSync(target).isDirectory(), false))
    return writeFolder(target, page, shorten);
  await refuseOtherFile(target);
  const { html, shown, of } = await asOneFile(page);
  writing(target, () => writeFileSync(target, shorten(html)));
  return { file: target, shown, of };
}

/** `score --html html-only.log` is an easy slip, so only a web page or an empty file is ever replaced. */
async function refuseOtherFile(path: string): Promise<void> {
  const opening = await openingOf(path);
  if (opening === "" || /\.html?$/i.test(realpathSync(path)) || opening.startsWith("<!doctype html>")) return;
  throw usageError(
    "not_a_page",
    `${path} exists and is not a web page.`,
    "Name the page to write, as in --html report.html.",
  );
}

async function writeFolder(folder: string, page: Page, shorten: (html: string) => string): Promise<Written> {
  const pages = [INDEX, ...page.grid.attempts.filter(hasView).map(pathOf)];
  for (const path of pages)
    if (exists(join(folder, path)) && !(await isOwn(folder, path))) throw notOwn(folder, path);
  const written = new Set<string>();
  const write = (path: string, content: string | Uint8Array): void => {
    const file = join(folder, path);
    written.add(path);
    writing(file, () => {
      mkdirSync(dirname(file), { recursive: true });
      writeFileSync(file, content);
    });
  };
  const picture = (png: Uint8Array): string => {
    const path = picturePath(png);
    if (!exists(join(folder, path))) write(path, png);
    else if (!written.has(path) && !isOwnPicture(folder, path)) throw notOwn(folder, path);
    written.add(path);
    return path;
  };
  for await (const [path, html] of asFolder(page, picture)) write(path, shorten(html));

  for (const inner of [ATTEMPTS_FOLDER, PICTURES_FOLDER])
    for (const name of orElse(() => readdirSync(join(folder, inner)), [])) {
      const path = `${inner}/${name}`;
      if (!written.has(path) && (await isOwn(folder, path)))
        writing(join(folder, path), () => rmSync(join(folder, path)));
    }
  return { file: join(folder, INDEX), shown: pages.length - 1, of: pages.length - 1 };
}

function picturePath(png: Uint8Array): string {
  return `${PICTURES_FOLDER}/pdesk-${Bun.SHA256.hash(png, "hex").slice(0, 20)}.png`;
}

/** A page of pdesk's names its own path, and a picture is named after its bytes. So a user's copy of either is not pdesk's. */
async function isOwn(folder: string, path: string): Promise<boolean> {
  if (basename(path).endsWith(".png")) return isOwnPicture(folder, path);
  const file = join(folder, path);
  return lstatSync(file).isFile() && (await openingOf(file)).includes(`content="${signatureOf(path)}"`);
}

function isOwnPicture(folder: string, path: string): boolean {
  const file = join(folder, path);
  return (
    basename(path).startsWith("pdesk-") &&
    lstatSync(file).isFile() &&
    picturePath(readFileSync(file)) === path
  );
}

function notOwn(folder: string, path: string): Error {
  const problem = `${join(folder, path)} is in the way, and is not part of a folder that pdesk wrote.`;
  return usageError("not_own_file", problem, "Move it, or name another folder, as in --html report/.");
}

/** A link that leads nowhere exists too, as writing to it would make its target. */
function exists(path: string): boolean {
  return orElse(() => Boolean(lstatSync(path)), false);
}

async function openingOf(path: string): Promise<string> {
  const file = Bun.file(path);
  const hasBytes = (await file.exists()) && file.size > 0 && Number.isFinite(file.size);
  return hasBytes ? file.slice(0, OPENING_BYTES).text() : "";
}
