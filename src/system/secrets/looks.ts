// How a key looks, by itself and by the words before it.

/** Masking a shorter value would damage files that have those characters by chance. */
export const SHORTEST_SECRET = 8;

/** The keys of a built-in mock. They open nothing but their own trial's world, which stores them. */
export const SANDBOX_SECRET = /pdesk_(?:key|whsec|code)_[\w-]+|pdesk_demo_(?:secret|code)/g;

/** Keys that their issuers made recognisable, by kind. */
const ISSUED = {
  private_key: /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[^-]*(?:-----END [A-Z ]{0,20}-----)?/,
  anthropic_key: /\bsk-ant-[\w-]{8,}/,
  api_key: /\bsk-(?=proj-|[\w-]{0,99}[A-Z\d])[\w-]{12,}|\b[sprw]k_(?:live|test)_\w{6,}/,
  webhook_secret: /\bwhsec_[\w+/=-]{6,}/,
  github_token: /\b(?:gh[pousr]|github_pat)_\w{20,}/,
  gitlab_token: /\bglpat-[\w-]{16,}/,
  npm_token: /\bnpm_[A-Za-z\d]{20,}/,
  pypi_token: /\bpypi-AgE[\w-]{20,}/,
  slack_token: /\bxox[a-z]-[\w-]{10,}/,
  aws_key: /\b(?:AKIA|ASIA)[A-Z\d]{16}/,
  google_key: /\bAIza[\w-]{30,}/,
  jwt: /\beyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?/,
};
export const ISSUED_KEY = new RegExp(
  Object.entries(ISSUED)
    .map(([kind, { source }]) => `(?<${kind}>${source})`)
    .join("|"),
  "g",
);

/** The words by which a name says that it holds a secret. */
export const WORD =
  "(?:key|secret|token|passw(?:or)?d|passphrase|[_-]pass|credentials?|access[_-]?code|signature|hmac|auth)";

/** A name such as `SECRET_KEY_BASE`, from its telling word on. */
const NAME = String.raw`${WORD}(?:[_-](?!(?:id|type|name|url|file|path)\b)[a-z\d]{1,12}){0,3}`;
const QUOTE = String.raw`(?:\\{0,3}["'\x60])`;
const VALUE = String.raw`[^\s"'\x60\\,;&)}\]]`;
/** A shell variable, a placeholder or a mask where a secret would be gives nothing away, and stays. */
const REAL = "(?![$<[{=])";
/** Each matches what stands before a secret, as its first group, and then the secret. */
export const IN_CONTEXT = [
  ["token", String.raw`(\bAuthorization${QUOTE}?\s?[:=]\s?${QUOTE}?[a-z]{3,12} +)${REAL}${VALUE}+`],
  ["token", String.raw`(\bAuthorization${QUOTE}?\s?[:=]\s?${QUOTE}?)(?![a-z]{3,12} )${REAL}${VALUE}+`],
  ["token", String.raw`(\bBearer +)${REAL}(?=[a-z]{0,15}(?:[^a-z\s.,:]|\.\w)|[a-z]{16})${VALUE}{6,}`],
  ["cookie", String.raw`(\bCookie: ?)[^"'\n]+`],
  [
    "key",
    String.raw`(${NAME}${QUOTE}?(?:=| = |\s?:\s?| ?(?:\|\||\?\?) ?)${QUOTE})${REAL}(?!\s)[^"'\x60\\\n]{4,}`,
  ],
  ["key", String.raw`(${NAME}(?:=|: ?(?=\S{0,40}[\d_]|\S{16})))${REAL}${VALUE}{4,}`],
  ["key", String.raw`(\s--[\w-]{0,20}${WORD} +${QUOTE}?)(?![$<[-])${VALUE}+`],
  ["login", String.raw`(\s(?:-u *|--user[ =]+)${QUOTE}?)(?=${VALUE}{0,200}:)${REAL}${VALUE}+`],
  ["password", String.raw`(:\/\/[^\s/:@[]{0,200}:)${REAL}[^\s/@]{1,200}(?=@)`],
  ["login", String.raw`(:\/\/)${REAL}[^\s/:@]{16,200}(?=@)`],
].map(([kind = "", source = ""]) => ({ kind, pattern: new RegExp(source, "gi") }));

export const LONG_RUN = /[A-Za-z\d]{24,}/g;

/** The kind of key that a match of `ISSUED_KEY` is. */
export function kindOf(groups: Record<string, string | undefined> = {}): string {
  return Object.keys(ISSUED).find((kind) => groups[kind] !== undefined) ?? "key";
}

/** A long name such as `createOAuth2AccessTokenV2` is mostly words, and has few digits. */
export function isRandom(run: string): boolean {
  const digits = run.length - run.replace(/\d/g, "").length;
  const wordless = run.replace(/[A-Z]?[a-z]{3,}/g, "").length;
  return digits > 0 && digits < run.length && (digits > 3 || wordless > 0.4 * run.length);
}
