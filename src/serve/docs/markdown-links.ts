import { maskCode } from "./markdown-code.ts";

/** Gives a link's new target, or undefined to leave it. */
export type Retarget = (target: string) => string | undefined;

/** Writers leave spaces in a target, which CommonMark forbids and most site generators allow. */
const INLINE =
  /(\]\(\s{0,8})(?:<([^<>\n]+)>|((?:[^\s()<>]|\([^\s()]*\)| (?=[^\s"'()]))+))(?=(?:\s+["'(].{0,999}?["')])?\s*\))/g;
const DEFINITION =
  /^([ \t>]{0,8}\[[^\]^\n][^\]\n]{0,999}\]:[ \t]*)(?:<([^<>\n]+)>|(\S+))(?=[ \t]*(?:["'(].*)?$)/gm;
const ATTRIBUTE = /(<(?:a|img|source|video)\s(?:[^<>]*?\s)?(?:href|src)=["'])([^"'<>]+)/gi;

/** Rewrites the links and images of Markdown whose code is already masked. */
export function retargetMasked(text: string, retarget: Retarget): string {
  const next = (target: string): string | undefined => retarget(target.replace(/\\([^\w\s])/g, "$1"));
  const moved = (whole: string, opening: string, angled?: string, bare?: string): string => {
    const target = next(angled ?? bare ?? "");
    return target === undefined ? whole : opening + target;
  };
  const inline = text.replace(INLINE, moved);
  return (text.includes("]:") ? inline.replace(DEFINITION, moved) : inline).replace(
    ATTRIBUTE,
    (_whole, start: string, target: string) => start + (next(target) ?? target),
  );
}

/** Whether a text could hold a link at all. Most descriptions do not, and need not be searched for code. */
function mayLink(markdown: string): boolean {
  return /\][(:]|=["']/.test(markdown);
}

/** Shows `onLink` the target of each link and image. */
export function findLinks(markdown: string, onLink: (target: string) => void): void {
  if (mayLink(markdown)) retargetMasked(maskCode(markdown).text, (target) => void onLink(target));
}

export function retargetLinks(markdown: string, retarget: Retarget): string {
  if (!mayLink(markdown)) return markdown;
  const { text, restore } = maskCode(markdown);
  return restore(retargetMasked(text, retarget));
}

/** Text made safe to stand between the brackets of a link. */
export function linkText(text: string): string {
  return text.replace(/\s+/g, " ").replace(/[\\[\]<]/g, "\\$&");
}
