import { decodeHTML } from "entities/decode";
import { raw } from "hono/html";
import type { Page } from "../corpus.ts";
import { withPlainIndentation } from "./mdx-indentation.ts";
import type { NavGroup } from "./navigation.ts";
import { DOCS_ROOT, hrefOf } from "./routes.ts";
import { safeHtml } from "./safe-html.ts";

export const STYLESHEET_PATH = `${DOCS_ROOT}/_assets/docs.css`;

/**
 * The same in every mode, so that arms differ only in what the server answers. The stylesheet is linked and
 * there is no script, so an agent that reads the source pays for little besides the text.
 */
export function renderPage(
  page: Page,
  siteTitle: string,
  navigation: readonly NavGroup[],
  isMdx: boolean,
): string {
  const content = safeHtml(isMdx ? withPlainIndentation(page.markdown()) : page.markdown());
  const sections = [...content.matchAll(/<h2 id="([^"]+)">(.*?)<\/h2>/g)];
  const document = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{page.title === siteTitle ? siteTitle : `${page.title} · ${siteTitle}`}</title>
        {page.description && <meta name="description" content={page.description} />}
        <link rel="icon" href="data:," />
        <link rel="stylesheet" href={STYLESHEET_PATH} />
      </head>
      <body>
        {"\n"}
        <nav aria-label="Pages">
          {navigation.map(({ label, pages }) => (
            <>
              <strong>{label ?? siteTitle}</strong>
              <ul>
                {pages.map((other) => (
                  <li>
                    <a href={hrefOf(other)} aria-current={other === page ? "page" : undefined}>
                      {other.title}
                    </a>
                    {"\n"}
                  </li>
                ))}
              </ul>
            </>
          ))}
        </nav>
        <main>{raw(`\n${content}`)}</main>
        {sections.length > 1 && (
          <nav class="contents" aria-label="On this page">
            <strong>On this page</strong>
            <ul>
              {sections.map(([, id, heading = ""]) => (
                <li>
                  <a href={`#${id}`}>{decodeHTML(heading.replace(/<[^>]*>/g, ""))}</a>
                </li>
              ))}
            </ul>
          </nav>
        )}
      </body>
    </html>
  );
  return `<!doctype html>\n${document}\n`;
}
