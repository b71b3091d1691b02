/** `base64` and `xxd -p` wrap their lines, and inside JSON the break is spelt out. */
const BREAK = String.raw`(?:\r?\n|(?:\\{1,4}r)?\\{1,4}n)?`;
/** Shorter than half of any wrapped line, so one of two in a row is always unbroken. */
const ANCHOR = 16;

export interface Masker {
  /** Works on bytes as Latin-1 text, and keeps their number, so that a database or an archive stays whole. */
  mask(bytes: string): string;
  /** No form of a secret is longer. */
  reach: number;
}

/** Hides known secrets as they are, and as JSON, a URL, base64, hex or UTF-16 would spell them. */
export function maskerFor(secrets: readonly string[]): Masker {
  const forms = [...new Set(secrets.flatMap(formsOf))].toSorted((a, b) => b.length - a.length);
  const anchors = forms.flatMap((form) =>
    form.length < 2 * ANCHOR
      ? [form.slice(0, form.length / 2), form.slice(form.length / 2)]
      : [form.slice(-ANCHOR), form.slice(-2 * ANCHOR, -ANCHOR)],
  );
  const anyAnchor = new RegExp(anchors.map(RegExp.escape).join("|") || "(?!)");
  let patterns: RegExp[] | undefined;
  return {
    reach: (forms[0]?.length ?? 0) * 2,
    mask(bytes) {
      if (!anyAnchor.test(bytes)) return bytes;
      patterns ??= forms.map((form) => new RegExp([...form].map(RegExp.escape).join(BREAK), "g"));
      return patterns.reduce((rest, pattern) => rest.replace(pattern, blank), bytes);
    },
  };
}

export function maskText({ mask }: Masker, text: string): string {
  return Buffer.from(mask(Buffer.from(text).toString("latin1")), "latin1").toString();
}

/** Letters only, which need no quoting anywhere. Line breaks stay where they are. */
function blank(found: string): string {
  let at = 0;
  return found.replace(/(\\+[rn]|[\r\n\0])|./gs, (_, kept?: string) => kept ?? "MASKED"[at++] ?? "x");
}

function formsOf(secret: string): string[] {
  const bytes = Buffer.from(secret);
  const json = JSON.stringify(secret).slice(1, -1);
  const spelt = [
    secret,
    json,
    JSON.stringify(json).slice(1, -1),
    json.replaceAll("/", "\\/"),
    encodeURIComponent(secret.toWellFormed()),
  ];
  const hex = bytes.toString("hex");
  return [
    ...spelt.map((text) => Buffer.from(text).toString("latin1")),
    ...[0, 1, 2].flatMap((offset) => base64At(bytes, offset)),
    ...[hex, hex.toUpperCase(), Buffer.from(secret, "utf16le").toString("latin1")],
  ];
}

/** Within a longer text, base64 spells a secret in one of three ways. The ends depend on its neighbours. */
function base64At(bytes: Buffer, offset: number): string[] {
  const padded = Buffer.concat([Buffer.alloc(offset), bytes]);
  const [from, to] = [Math.ceil((offset * 8) / 6), Math.floor((padded.length * 8) / 6)];
  return [padded.toString("base64").slice(from, to), padded.toString("base64url").slice(from, to)];
}
