import {
  bodyOf,
  type DocRequest,
  docRequest,
  formValue,
  type Parameter,
  parameterOf,
  parametersOf,
  type RequestBody,
  unknownBody,
} from "./doc-request.ts";
import { joined, lineAt, type PlacedText, placed, sliced } from "./placed-text.ts";

const SHORT: Record<string, string> = {
  ...{ X: "request", H: "header", d: "data", F: "form", u: "user", b: "cookie", T: "upload-file" },
  ...{ G: "get", I: "head", K: "config" },
};
const SHORT_WITH_VALUE = "XHdFubTKoAemwxcCDErUyYz";
const LONG_WITH_VALUE =
  /^(request|header|data(-\w+)?|json|form(-string)?|user(-agent)?|cookie(-jar)?|upload-file|url(-query)?|config|output|referer|write-out|proxy(-user)?|(ca)?cert|key|resolve|retry(-delay|-max-time)?|max-(time|redirs)|connect-timeout|dump-header|oauth2-bearer|aws-sigv4|unix-socket|limit-rate|range)$/;

export interface CurlCommand {
  /** The words after `curl`. */
  words: readonly PlacedText[];
  /** Its here-document. */
  input: PlacedText | undefined;
  line: number;
  lastLine: number;
  /** More of it follows, which the shell would not pass to it. */
  isCut: boolean;
}

type Option = { name: string; value: PlacedText };

export function curlRequest({ words, input, line, lastLine, isCut }: CurlCommand): DocRequest | undefined {
  const options = optionsOf(words);
  const all = (name: RegExp): Option[] => options.filter((option) => name.test(option.name));
  const targets = all(/^url$/).map(({ value }) => value);
  const url = targets.find(({ text }) => text.includes("/"));
  if (!url) return undefined;

  const data = all(/^(data|json)/);
  const form = all(/^form/).map(({ value }) => parameterOf(value));
  const isGet = all(/^get$/).length > 0;
  const isUpload = all(/^upload-file$/).length > 0;
  const complete = !isCut && targets.length === 1 && all(/^config$/).length === 0;
  const stated = all(/^request$/).at(-1)?.value;
  const sends = !isGet && data.length + form.length > 0;
  const implied =
    all(/^head$/).length > 0 ? "HEAD" : isUpload ? "PUT" : sends ? "POST" : complete ? "GET" : null;
  const body: RequestBody | undefined =
    form[0] !== undefined
      ? { format: "multipart", text: null, value: formValue(form, form[0].line) }
      : isUpload
        ? unknownBody(line)
        : sends
          ? dataBody(data, input)
          : undefined;
  return docRequest({
    ...{ written: "curl", line, lastLine, url, body, complete },
    verb: stated ? (/^[a-z]+$/i.test(stated.text) ? stated.text.toUpperCase() : null) : implied,
    verbLine: stated ? lineAt(stated) : null,
    query: [...(isGet ? data : []), ...all(/^url-query$/)].flatMap(({ name, value }) =>
      /url/.test(name) ? parameterOf(value) : parametersOf(value),
    ),
    headers: options.flatMap(headerOf),
  });
}

/** Each option by its long name. A word that is no option is a `url`. */
function optionsOf(words: readonly PlacedText[]): Option[] {
  const options: Option[] = [];
  const rest = words.values();
  for (const word of rest) {
    const { text } = word;
    const next = (): PlacedText => rest.next().value ?? sliced(word, 0, 0);
    if (text.startsWith("--")) {
      const [name = ""] = text.slice(2).split("=", 1);
      const attached = text.includes("=") ? sliced(word, name.length + 3) : undefined;
      options.push({ name, value: attached ?? (LONG_WITH_VALUE.test(name) ? next() : word) });
    } else if (text.startsWith("-")) {
      for (let at = 1; at < text.length; at++) {
        const letter = text.charAt(at);
        const takesValue = SHORT_WITH_VALUE.includes(letter);
        const value = !takesValue ? word : at + 1 < text.length ? sliced(word, at + 1) : next();
        options.push({ name: SHORT[letter] ?? letter, value });
        if (takesValue) break;
      }
    } else options.push({ name: "url", value: word });
  }
  return options;
}

function headerOf({ name, value }: Option): Parameter[] {
  const header = (named: string, text: string): Parameter[] => [
    { name: named, value: text, line: lineAt(value) },
  ];
  if (name === "header") return [parameterOf(value, ":")];
  if (name === "json") return header("Content-Type", "application/json");
  if (name === "user") return header("Authorization", `Basic <${value.text}>`);
  if (name === "oauth2-bearer") return header("Authorization", `Bearer ${value.text}`);
  return name === "cookie" ? header("Cookie", value.text) : [];
}

function dataBody(data: readonly Option[], input: PlacedText | undefined): RequestBody {
  const parts: PlacedText[] = [];
  for (const { name, value } of data) {
    const line = lineAt(value);
    const part = value.text === "@-" ? input : value.text.startsWith("@") ? undefined : value;
    if (!part) return unknownBody(line);
    if (parts.length > 0) parts.push(placed("&", line));
    const encoded = name === "data-urlencode" && part.text.replace(/[%&+ \n]/g, encodeURIComponent);
    parts.push(encoded ? placed(encoded, line) : part);
  }
  return bodyOf(joined(parts));
}
