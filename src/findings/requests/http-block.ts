import type { CodeBlock } from "../code-blocks.ts";
import { bodyOf, type DocRequest, docRequest, type Parameter, parameterOf, VERBS } from "./doc-request.ts";
import { joined, type PlacedText, placed } from "./placed-text.ts";

const REQUEST_LINE = new RegExp(String.raw`^\s*(${VERBS}) +['"]?((?:<[^<>]*>|[^\s'"<])+)`);
const HAS_REQUEST_LINE = new RegExp(`^[ \\t]*(?:${VERBS}) `, "m");
const HEADER = /^\s*[A-Za-z][\w-]*:\s/;
const END = /^\s*(?:HTTP\/\d|###)/;

/** The requests of a block that writes them as on the wire, or that lists verbs and paths. */
export function httpRequests({ code, line: first }: CodeBlock): DocRequest[] {
  const lines = HAS_REQUEST_LINE.test(code) ? code.split("\n") : [];
  const requests: DocRequest[] = [];
  for (let at = 0; at < lines.length; ) {
    const line = first + at;
    const [, verb, target] = REQUEST_LINE.exec(lines[at++] ?? "") ?? [];
    if (!verb || !target?.includes("/")) continue;
    const next = (pattern: RegExp): PlacedText | undefined =>
      pattern.test(lines[at] ?? "") ? placed(lines[at]?.trim() ?? "", first + at++) : undefined;

    const url = [placed(target, line)];
    for (let more = next(/^\s*[?&]\w/); more; more = next(/^\s*[?&]\w/)) url.push(more);
    const headers: Parameter[] = [];
    for (let header = next(HEADER); header; header = next(HEADER)) headers.push(parameterOf(header, ":"));
    const host = headers.find(({ name }) => name.toLowerCase() === "host");
    if (host && target.startsWith("/")) url.unshift(placed(`https://${host.value}`, host.line));

    const from = at;
    while (at < lines.length && !REQUEST_LINE.test(lines[at] ?? "") && !END.test(lines[at] ?? "")) at++;
    const rest = lines.slice(from, at).join("\n").trimEnd();
    const start = rest.search(/\S/);
    // What follows a GET is its answer.
    const hasBody = verb !== "GET" && /^(?:[{[]|[\w[\]]+=)/.test(rest.slice(start));
    const bodyLine = first + from + rest.slice(0, start).split("\n").length - 1;
    requests.push(
      docRequest({
        ...{ written: "http", line, lastLine: first + at - 1, verb, verbLine: line, url: joined(url) },
        headers: headers.filter((header) => header !== host),
        body: hasBody ? bodyOf(placed(rest.slice(start), bodyLine)) : undefined,
        complete: hasBody || (headers.length > 0 && rest === "" && verb === "GET"),
      }),
    );
  }
  return requests;
}
