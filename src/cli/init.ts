import { initForTerminal } from "../show/init.ts";
import { EXIT } from "../system/error.ts";
import { command, misuseOf } from "./command.ts";
import { initScenario, refreshScenario } from "./init/create.ts";
import { print, printJson } from "./output.ts";

export default command({
  name: "init",
  description: "Start a scenario for your own docs and API",
  args: {
    dir: { type: "positional", required: true, description: "The folder to write scenario.yaml into" },
    docs: {
      type: "string",
      valueHint: "folder|url",
      description: "A folder of Markdown, a built site's folder, or the site's URL",
    },
    "docs-url": {
      type: "string",
      valueHint: "url",
      description: "Where a folder or a preview is published, so that links there stay in the sandbox",
    },
    openapi: { type: "string", valueHint: "file", description: "OpenAPI 3.0 or 3.1, in JSON or YAML" },
    upstream: { type: "string", valueHint: "url", description: "Your test server or mock" },
    command: { type: "string", valueHint: "cmd", description: "Or a shell command that starts it on $PORT" },
    operations: {
      type: "string",
      valueHint: "a,b,c",
      description: "Draft an outcome for each of these operations",
    },
    llms: { type: "string", valueHint: "file", description: "Your own llms.txt" },
    mcp: { type: "string", valueHint: "url", description: "Your own docs MCP server" },
    refresh: { type: "boolean", description: "Copy an existing scenario's site again" },
    json: { type: "boolean", description: "Print JSON" },
  },
  repeatable: ["operations"],
  examples: [
    "pdesk init my-api --docs ./docs --openapi openapi.yaml --upstream http://127.0.0.1:4010",
    "pdesk init my-api --docs https://example.com/docs --openapi openapi.json --operations createOrder,getOrder",
  ],
  async run(args, all) {
    const { dir: folder, docs, openapi, upstream, llms, mcp } = args;
    if ((docs === undefined) === (args.refresh !== true)) {
      throw misuseOf("init")("init needs either --docs or --refresh.");
    }
    const operations = all("operations")
      .flatMap((list) => list.split(/[,;\n]/).map((name) => name.trim()))
      .filter(Boolean);
    const request = {
      folder,
      docsUrl: args["docs-url"],
      openapi,
      upstream,
      command: args.command,
      llms,
      mcp,
      operations,
    };
    const result = await (docs === undefined ? refreshScenario(folder) : initScenario({ ...request, docs }));
    if (args.json) printJson(result);
    else print(initForTerminal(result, folder));
    return EXIT.done;
  },
});
