import { usageError } from "../../../system/error.ts";

const HEADER_LINE = /^([\w!#$%&'*+.^`|~-]+):([\t -~]*)$/;

/** Headers typed as `name: value`. A bad one is not quoted back, since it may hold a token. */
export function parseHeaders(lines: readonly string[]): Record<string, string> {
  return Object.fromEntries(
    lines.map((line) => {
      const [, name, value] = line.match(HEADER_LINE) ?? [];
      if (name !== undefined && value !== undefined) return [name, value.trim()];
      const remedy = 'Write it on one line of ASCII, as in --header "x-github-event: push".';
      throw usageError("bad_header", "A --header is not a name, a colon and a value.", remedy);
    }),
  );
}
