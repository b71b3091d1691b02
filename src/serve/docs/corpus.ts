import type { Absence } from "../../record/formats/link-evidence.ts";
import type { Surface } from "../../record/formats/mode.ts";
import type { Gap } from "../../record/formats/trace.ts";
import type { Skill } from "./skills.ts";

export interface Page {
  /** Its URL path in the sandbox, not percent-encoded. */
  path: string;
  /** The file or URL that a writer would edit. Null for a page that pdesk generates. */
  source: string | null;
  title: string;
  description: string;
  /** Backs up other pages and is not meant to be found on its own, as a schema's page is. */
  supplement?: true;
  /** A written page whose generator adds an operation to it. */
  fromOpenApi?: true;
  /** Its generator gives it anchors that its own headings do not tell, as to a changelog or to Slate's one page. */
  composed?: true;
  /** Its front matter keeps it out of the navigation on purpose. */
  hidden?: true;
  /** The ids of the operations that this page is the generated reference for. */
  operations?: readonly string[];
  /** For a page of a source folder: its own file, then the snippets that it includes, as they were written. */
  files?(): { name: string; text: string }[];
  /** What its source holds and pdesk does not serve. `init` lists it, and the page then supports no finding of something missing. */
  losses?(): Gap[];
  markdown(): string;
  html(): string;
}

export interface Asset {
  type: string;
  /** The surface that this file gives away. Undefined for pictures, styles and the like. */
  surface?: Surface;
  body(): Blob | Uint8Array | string;
}

/** What stands at a path. `unresolved` is a link target that pdesk lacks, though the real site may have it. */
export type CorpusEntry = { page: Page } | { asset: Asset } | { redirect: string } | { unresolved: true };

export interface ConversionReport {
  /** Links and images that point within the docs. */
  links: number;
  gaps: Gap[];
}

/** One link of the docs, and what became of it. */
export interface DocsLink {
  /** The path of the page that shows it. */
  from: string;
  /** In a source folder, the name of the file that holds it. */
  file?: string;
  /** As written. */
  target: string;
  /** `external` is another site, and `unseen` a place on this one at which pdesk cannot look. */
  end: "found" | "external" | "unseen" | Absence;
  /** The path that it leads to, or would. Empty for another site. */
  path: string;
}

export interface Corpus {
  title: string;
  summary: string;
  /** The path that the docs stand under, with no trailing slash: "/docs", or "" for a site at the root. */
  root: string;
  home: Page;
  pages: readonly Page[];
  /** The pages that navigation and a generated llms.txt name. */
  listed: readonly Page[];
  /** pdesk cannot read the site's own navigation, and lists every page in its place. */
  listsAll?: boolean;
  /** When the site was copied, if that was before this start. */
  copiedAt?: string;
  /** Whether pdesk wrote the HTML. */
  rendered: boolean;
  /** The team's own files, where they have them. */
  llms?: string;
  llmsFull?: string;
  openapi?: () => string;
  skills?: readonly Skill[];
  /** Those that a source folder's configuration declares, as text to compare. */
  redirects?: string;
  /** The files that a source folder's pages link to, pictures apart. Reads every page. */
  linked?(): [path: string, digest: string][];
  /** Changes when any page, the navigation, a redirect or one of those files does. */
  digest: string;
  at(path: string): CorpusEntry | undefined;
  /** Reads every page, so it is slow on a large corpus. */
  conversionReport(): ConversionReport;
  /** Reads every page too. */
  links(): Iterable<DocsLink>;
}
