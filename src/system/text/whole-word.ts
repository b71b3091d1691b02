/** Finds each place where a text stands, and is not part of a longer name. */
export function wordPattern(text: string): RegExp {
  const [before, after] = [/^\w/.test(text) ? "(?<![\\w$])" : "", /\w$/.test(text) ? "(?![\\w$])" : ""];
  return new RegExp(before + RegExp.escape(text) + after, "g");
}
