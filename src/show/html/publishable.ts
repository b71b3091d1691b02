import { printableLines } from "../../system/text/printable.ts";
import { masked } from "../masked.ts";

const HOME = /(?:\/home|\/Users|\b[A-Z]:\\Users)[/\\][^/\\\s"']+/g;

/** A copy fit for a page: keys masked, control characters spelled out, and files named without their machine's folders. */
export function publishable<Data>(data: Data): Data {
  return masked(data, (text, key) =>
    printableLines(key === "file" ? text.replace(/^.*[/\\]/, "") : text).replace(HOME, "~"),
  );
}
