import { folder, pdesk, serve } from "./pdesk.ts";

export const operation = (operationId) => ({ operationId, responses: { 200: { description: "ok" } } });
export const specWith = (base, more = {}) => ({
  openapi: "3.1.0",
  info: { title: "Acme", version: "1" },
  servers: [{ url: `https://api.acme.example${base}` }],
  paths: {
    "/orders": { get: operation("listOrders"), post: operation("createOrder") },
    "/orders/{id}": { get: operation("getOrder") },
    "/orders/latest": { get: operation("latestOrder") },
    "/files/{name}": { get: operation("getFile") },
    "/schema": { get: operation("getSchema") },
    ...more,
  },
});

export function scenario({ api, base = "/v1", spec = specWith(base), docs = {}, files = {}, config: more }) {
  const config = {
    name: "acme",
    prompt: "Build at {url}",
    docs: {
      folder: "docs",
      hosts: ["https://acme.example/help"],
      openapi: spec ? "openapi.json" : undefined,
      ...docs,
    },
    api: { hosts: ["https://api.acme.example"], ...api },
    ...more,
  };
  return folder({
    "scenario.yaml": Bun.YAML.stringify(config, null, 2),
    "openapi.json": JSON.stringify(spec),
    "docs/index.md": `# Acme\n\n\`curl https://api.acme.example${base}/orders\`, see [keys](https://acme.example/help/keys).\n`,
    "docs/keys.md": "# Keys\n",
    ...files,
  });
}

export const serveAcme = (options, mode = "html") => serve([scenario(options), "--docs-mode", mode]);
export const calls = (sandbox) =>
  sandbox.events("api_request").map(({ method, status }) => `${method} ${status}`);
export const scored = async (sandbox) => (await pdesk(["score", sandbox.log, "--json"])).json();
