import { join } from "node:path/posix";
import { type Invocation, invocationsOf } from "../../system/shell/invocations.ts";

const DOCS =
  /\.(md|mdx|markdown|txt|rst|d\.[cm]?ts)\*?$|(^|\/)(readme|licen[cs]e|changelog)[^/]*$|(^|\/)package\.json$|^(docs?|types)(\/|$)/i;
const READERS = /^(cat|bat|head|tail|less|more|nl|tac|sed|awk|cut|strings|od|xxd|diff|view)$/;
const SEARCHERS = /^([ef]?grep|rg|ag|ack)$/;

/** Whether a path, or a command line, reads the package's source. To list, install, bundle or run it is not to read it. */
export function sourceTest(name: string, tarball: string): (text: string) => boolean {
  const installed = new RegExp(`(?:^|/)node_modules/${RegExp.escape(name)}(?:/(.*))?$`);
  const isSource = (path: string): boolean => {
    const found = installed.exec(join(path));
    return found !== null && !DOCS.test(found[1] ?? "");
  };
  const reads = ({ program, args, piped, writes }: Invocation, cwd: string, line: string): boolean => {
    // Sent to a file, the text is bundled and not seen.
    if (program === "cat" && writes.length > 0) return false;
    const words = args.filter((word) => !/^(-|\d+$)/.test(word));
    const among = (paths: string[]): boolean => paths.some((path) => isSource(join(cwd, path)));
    if (program === "tar" && words.some((word) => word.endsWith(tarball))) {
      const members = words.filter((word) => word.startsWith("package/"));
      const extracts = args.some(
        (word, at) =>
          word === "--extract" || (/^-?[a-zA-Z]*x[a-zA-Z]*$/.test(word) && (at === 0 || word[0] === "-")),
      );
      return extracts && (members.length === 0 || members.some((member) => !DOCS.test(member)));
    }
    if (SEARCHERS.test(program)) {
      const filters = [...args.join(" ").matchAll(/(?:--include|--glob|-g)[= ](\S+)/g)];
      if (filters.length > 0 && filters.every(([, glob = ""]) => DOCS.test(glob))) return false;
      return among(words.length > 1 || piped ? words.slice(1) : ["."]);
    }
    if (program === "find")
      return (
        /\b(cat|grep|head|sed)\b/.test(args.join(" ")) &&
        !/\.(md|d\.ts)\b/.test(line) &&
        among(words.slice(0, 1))
      );
    return READERS.test(program) && among(/^(sed|awk)$/.test(program) ? words.slice(1) : words);
  };

  return (text) => {
    if (!text.includes(name) && !text.includes(tarball)) return false;
    const isPath =
      !/\s/.test(text) || (text.startsWith("/") && !/\s[-./]|\snode_modules|\n|\/bin\/\S+ /.test(text));
    if (isPath) return isSource(text);
    let cwd = ".";
    return invocationsOf(text).some((call) => {
      if (call.program === "cd")
        cwd = /^[/~-]/.test(call.args[0] ?? "~") ? (call.args[0] ?? ".") : join(cwd, call.args[0] ?? "");
      return reads(call, cwd, text);
    });
  };
}
