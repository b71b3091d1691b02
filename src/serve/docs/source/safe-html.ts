import { decodeHTMLAttribute } from "entities/decode";

const SAFE_TAGS = new Set(
  `a abbr aside b blockquote br caption center cite code col colgroup dd del details div dl dt em figcaption figure
  h1 h2 h3 h4 h5 h6 hr i img input ins kbd li mark ol p picture pre q s samp section small source span strong sub
  summary sup table tbody td tfoot th thead tr u ul var video`.split(/\s+/),
);
const SAFE_ATTRIBUTES = new Set(
  "align alt checked class colspan controls disabled height href id name open rowspan src start title type width".split(
    " ",
  ),
);

const PLAIN_ADDRESS = '(?:href|src)="(?:[/#]|https?:)';
const PLAIN_OTHER = `(?:${[...SAFE_ATTRIBUTES].filter((name) => name !== "href" && name !== "src").join("|")})="`;
/** Any start of a tag but the renderer's own kind: safe attributes in double quotes, and addresses that plainly run nothing. */
const DOUBTFUL_TAG = new RegExp(
  String.raw`<(?=[A-Za-z])(?![a-z\d]+(?: (?:${PLAIN_ADDRESS}|${PLAIN_OTHER})[^"<>]*")*(?: /)?>)`,
);

/** The renderer keeps only the first word after a fence, so the words of a title are joined to it. */
const JOINER = "\uE006";
const FENCE_WITH_TITLE = /(?:```|~~~)[\w+#-]+ [^\n`]+$/gm;
const TITLED_BLOCK = /<pre><code class="(language-[^"\uE006]*)\uE006([^"]*)">/g;

/** Markdown as HTML that cannot run anything. A tag that is not plain markup, such as `<TOKEN>`, shows as text. */
export function safeHtml(markdown: string): string {
  const html = Bun.markdown
    .html(markdown.replace(FENCE_WITH_TITLE, joined), { headings: true, autolinks: { url: true } })
    .replace(TITLED_BLOCK, captioned)
    .replaceAll(JOINER, " ")
    .replace(/<(?=\/?([A-Za-z][^\s/>]*)|[!?])/g, (bracket, name?: string) =>
      SAFE_TAGS.has(name ?? "") ? bracket : "&lt;",
    );
  if (!DOUBTFUL_TAG.test(html)) return html;
  return new HTMLRewriter()
    .on("*", {
      element(element) {
        for (const [name, value] of [...element.attributes]) {
          const isAddress = name === "href" || name === "src";
          if (!SAFE_ATTRIBUTES.has(name) || (isAddress && runsCode(value))) element.removeAttribute(name);
        }
      },
    })
    .transform(html);
}

function joined(fenceLine: string): string {
  return fenceLine.replaceAll(" ", JOINER);
}

/** A block's title names its file or its tab. A reader of the Markdown sees it, so a reader of the HTML must. */
function captioned(_whole: string, language: string, rest: string): string {
  const info = rest.replaceAll(JOINER, " ");
  const title =
    /\b(?:title|filename|name|tab)=(?:&quot;|')(.*?)(?:&quot;|')/.exec(info)?.[1] ??
    /\[(.*)\]/.exec(info)?.[1] ??
    info.replace(/[\w-]+=(?:&quot;.*?&quot;|\S+)|\{.*?\}/g, "").trim();
  return `${title && `<p><strong>${title}</strong></p>\n`}<pre><code class="${language}">`;
}

function runsCode(address: string): boolean {
  const url = URL.parse(decodeHTMLAttribute(address));
  if (url?.protocol === "data:") return !/^image\/(png|jpeg|gif|webp)/.test(url.pathname);
  return url?.protocol === "javascript:" || url?.protocol === "vbscript:";
}
