import { createServer } from "node:http";
import { handle } from "./routes.js";

const port = process.env.PORT ?? 3000;

createServer((request, response) =>
  handle(request)
    .catch((error) => {
      console.error(error);
      return { status: 500, body: "Something went wrong.\n" };
    })
    .then(({ status, body }) =>
      response.writeHead(status, { "content-type": "text/plain; charset=utf-8" }).end(body),
    ),
).listen(port, () => console.log(`Listening on http://localhost:${port}`));
