import { localServer } from "./webhooks.ts";

/** A server that says its name, and counts who came. */
export function site(name) {
  const paths = [];
  return {
    ...localServer(({ url }) => paths.push(new URL(url).pathname) && new Response(`${name}\n`)),
    paths,
  };
}
