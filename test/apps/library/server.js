import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import * as library from "./library.js";
import { page } from "./pages.js";

const JOBS = { ...library, layout: () => library.layout };

createServer(async (request, response) => {
  const url = new URL(request.url, "http://desk");
  const [body, name] = [await text(request), url.pathname.split("/").at(-1)];
  const send = (type, content) => response.writeHead(200, { "content-type": type }).end(content);
  if (url.pathname.startsWith("/api/"))
    send("application/json", JSON.stringify(await JOBS[name](JSON.parse(body))));
  else if (request.method === "POST") {
    const notice = await JOBS[name](Object.fromEntries(new URLSearchParams(body)));
    if (notice === library.NOT_OPEN)
      response.writeHead(409, { "content-type": "text/html" }).end(`<p>${notice}</p>`);
    else response.writeHead(303, { location: `/?${new URLSearchParams({ notice })}` }).end();
  } else if (/^(cards|counter)\.js$/.test(name)) send("text/javascript", readFileSync(name));
  else
    send(
      "text/html",
      library.layout === "pages"
        ? await page(url)
        : readFileSync(library.layout === "counter" ? "counter.html" : "cards.html"),
    );
}).listen(Number(process.env.PORT ?? 0), "127.0.0.1", function () {
  console.log(`http://127.0.0.1:${this.address().port}`);
});
