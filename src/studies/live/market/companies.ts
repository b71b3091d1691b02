import { domainOf } from "../../search/urls.ts";
import { hasPhrase, wordsOf } from "./words.ts";

interface Company {
  name: string;
  domain?: string | null;
  geography?: string | null;
}

const LEGAL_FORM =
  /(?: (?:and )?(?:ab|ag|as|bv|co|company|corp|corporation|gmbh|inc|incorporated|kg|kk|limited|llc|llp|lp|ltd|nv|oy|plc|pte|pty|sa|sarl|sas|se|spa|srl))+$/;

/** Sites where many companies have a page. Two that are both found there are not one company. */
const PROFILE_SITES = new Set(
  ["linkedin", "facebook", "instagram", "x", "twitter", "youtube", "crunchbase", "github", "medium"]
    .map((site) => `${site}.com`)
    .concat("wikipedia.org"),
);

/** Without case, accents, punctuation, a leading "the" or a legal form: "The Acme Co., Ltd." is "acme". */
export function normalName(name: string): string {
  const words = wordsOf(name.replace(/(?<=\b\p{L})[./](?=\p{L}\b)/gu, "").replaceAll("&", " and "));
  return words.join(" ").replace(/^the /, "").replace(LEGAL_FORM, "");
}

/** The registrable domain of a company's site, or null where the text is none. */
export function companyDomain(text: string | null | undefined): string | null {
  const domain = domainOf(text?.trim() ?? "");
  return /^[a-z\d.-]+\.[a-z][a-z\d-]+$/.test(domain) && !PROFILE_SITES.has(domain) ? domain : null;
}

/** The only two grounds on which candidates are one company. */
export function whySame(a: Company, b: Company): string | undefined {
  const domain = companyDomain(a.domain);
  if (domain && domain === companyDomain(b.domain)) return `same domain, ${domain}`;
  const [here, there] = [a, b].map(({ geography }) => wordsOf(geography ?? "").join(" "));
  const name = normalName(a.name);
  return name !== "" && name === normalName(b.name) && here === there ? "same name and geography" : undefined;
}

export function isNamedIn(text: string, name: string): boolean {
  return hasPhrase(text.replaceAll("&", " and "), normalName(name)) || hasPhrase(text, name);
}

/** Whether a domain could be that of a company of this name: it holds the name's first word, or its initials. */
export function resembles(domain: string, name: string): boolean {
  const label = domain.split(".")[0]?.replaceAll("-", "") ?? "";
  const words = normalName(name).split(" ");
  return label.includes(words[0] || ".") || label === words.map(([initial]) => initial).join("");
}
