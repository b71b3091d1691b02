import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import * as library from "./library.js";
import { deskPage } from "./page.js";

const ACTIONS = {
  "/members": (form) => library.signUp(form.get("name"), form.get("email")),
  "/loans": (form) => library.lend(Number(form.get("book")), Number(form.get("member"))),
  "/returns": (form) => library.takeBack(Number(form.get("loan"))),
};

const server = createServer(async (request, response) => {
  const { pathname, searchParams: query } = new URL(request.url, "http://desk");
  try {
    if (request.method === "POST" && Object.hasOwn(ACTIONS, pathname)) {
      const notice = await ACTIONS[pathname](new URLSearchParams(await text(request)));
      response.writeHead(303, { location: `/?${new URLSearchParams({ notice })}` }).end();
    } else if (pathname === "/") {
      const page = await deskPage(
        query.get("q") ?? "",
        Number(query.get("page") ?? 1),
        query.get("notice") ?? "",
      );
      response.writeHead(200, { "content-type": "text/html" }).end(page);
    } else {
      response.writeHead(404).end();
    }
  } catch (error) {
    response.writeHead(502, { "content-type": "text/plain" }).end(error.message);
  }
});

server.listen(Number(process.env.PORT ?? 0), "127.0.0.1", () => {
  console.log(`The front desk is at http://127.0.0.1:${server.address().port}`);
});
