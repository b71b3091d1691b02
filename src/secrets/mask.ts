export const MASK = "[masked]";

/** The sandbox's own keys. */
export const SANDBOX_SECRET = /pdesk_(?:key|whsec|code)_[\w-]+|pdesk_demo_(?:secret|code)/g;

/** Keys that their issuers made recognisable. */
const BY_PREFIX =
  /\b(?:sk-(?=ant-|proj-|[\w-]{0,99}[A-Z\d])[\w-]{12,}|[sprw]k_(?:live|test)_\w{6,}|whsec_[\w+/=-]{6,}|gh[pousr]_\w{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|xox[a-z]-[\w-]{10,}|(?:AKIA|ASIA)[A-Z\d]{16}|AIza[\w-]{30,}|eyJ[\w-]{8,}\.[\w-]{8,}(?:\.[\w-]*)?)/g;
const PRIVATE_KEY = /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[^-]*(?:-----END [A-Z ]{0,20}-----)?/g;
const LONG_RUN = /[A-Za-z\d]{24,}/g;

const WORD =
  "(?:key|secret|token|passw(?:or)?d|passphrase|[_-]pass|credentials?|access[_-]?code|signature|hmac|auth)";
/** A name such as `SECRET_KEY_BASE`, from its telling word on. */
const NAME = String.raw`${WORD}(?:[_-](?!id\b|type\b|name\b|url\b|file\b|path\b)[a-z\d]{1,12}){0,3}`;
const QUOTE = String.raw`(?:\\{0,3}["'\x60])`;
const VALUE = String.raw`[^\s"'\x60\\,;&)}\]]`;
/** A shell variable or a placeholder where a secret would be gives nothing away, and stays. */
const REAL = "(?![$<[{=])";
/** What stands before a secret. */
const BY_CONTEXT = [
  String.raw`(\bAuthorization${QUOTE}?\s?[:=]\s?${QUOTE}?[a-z]{3,12} +)${REAL}${VALUE}+`,
  String.raw`(\bAuthorization${QUOTE}?\s?[:=]\s?${QUOTE}?)(?![a-z]{3,12} )${REAL}${VALUE}+`,
  String.raw`(\bBearer +)${REAL}(?=[a-z]{0,15}(?:[^a-z\s.,:]|\.\w)|[a-z]{16})${VALUE}{6,}`,
  String.raw`(\bCookie: ?)[^"'\n]+`,
  String.raw`(${NAME}${QUOTE}?(?:=| = |\s?:\s?| ?(?:\|\||\?\?) ?)${QUOTE})${REAL}(?!\s)[^"'\x60\\\n]{4,}`,
  String.raw`(${NAME}(?:=|: ?(?=\S{0,40}[\d_]|\S{16})))${REAL}${VALUE}{4,}`,
  String.raw`(\s--[\w-]{0,20}${WORD} +${QUOTE}?)(?![$<[-])${VALUE}+`,
  String.raw`(\s(?:-u *|--user[ =]+)${QUOTE}?)(?=${VALUE}{0,200}:)${REAL}${VALUE}+`,
  String.raw`(:\/\/[^\s/:@]{0,200}:)[^\s/@]{1,200}(?=@)`,
].map((source) => new RegExp(source, "gi"));

/** Only those that are one by their own shape, whatever stands around them. */
export function issuedKeysIn(text: string): string[] {
  return [PRIVATE_KEY, BY_PREFIX].flatMap((key) => text.match(key) ?? []);
}

/** Hides what looks like a credential. Mask before shortening, as half a key is no longer recognised. */
export function maskKeys(text: string): string {
  const known = [PRIVATE_KEY, SANDBOX_SECRET, BY_PREFIX].reduce((rest, key) => rest.replace(key, MASK), text);
  return BY_CONTEXT.reduce((rest, key) => rest.replace(key, `$1${MASK}`), known).replace(LONG_RUN, (run) =>
    isRandom(run) ? MASK : run,
  );
}

/** A long name such as `createOAuth2AccessTokenV2` is mostly words, and has few digits. */
function isRandom(run: string): boolean {
  const digits = run.length - run.replace(/\d/g, "").length;
  const wordless = run.replace(/[A-Z]?[a-z]{3,}/g, "").length;
  return digits > 0 && digits < run.length && (digits > 3 || wordless > 0.4 * run.length);
}
