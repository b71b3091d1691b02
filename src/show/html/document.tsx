import { raw } from "hono/html";
import type { Child } from "hono/jsx";
import attemptStyle from "./attempt/attempt.css" with { type: "text" };
import findingsStyle from "./findings.css" with { type: "text" };
import stylesheet from "./report.css" with { type: "text" };

interface DocumentProps {
  title: string;
  body: Child;
  moreStyle?: string;
  script?: string;
  /** Where it is one of the pages of a folder, whose pictures it may then show. */
  pathInFolder?: string;
}

/** By this pdesk knows the pages of a folder that it may replace. */
export function signatureOf(pathInFolder: string): string {
  return `pdesk, as ${pathInFolder}`;
}

/** A whole page that loads nothing. Its policy lets no script run but its own, whatever text gets into it. */
export function htmlDocument({ title, body, moreStyle = "", script, pathInFolder }: DocumentProps): string {
  const scripts = script
    ? `script-src 'sha256-${Bun.SHA256.hash(script, "base64")}'; connect-src 'self'; `
    : "";
  const policy = `default-src 'none'; style-src 'unsafe-inline'; img-src data:${pathInFolder ? " 'self'" : ""}; ${scripts}base-uri 'none'; form-action 'none'`;
  const page = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        {pathInFolder && <meta name="generator" content={signatureOf(pathInFolder)} />}
        <meta http-equiv="Content-Security-Policy" content={policy} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{title}</title>
        <link rel="icon" href="data:," />
        <style>{raw(stylesheet + findingsStyle + attemptStyle + moreStyle)}</style>
      </head>
      <body>
        {body}
        {script && <script>{raw(script)}</script>}
      </body>
    </html>
  );
  return `<!doctype html>\n${page}\n`;
}
