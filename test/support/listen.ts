import { expect } from "bun:test";
import { start, until } from "./pdesk.ts";
import { SECRET } from "./webhooks.ts";

/** `pdesk listen` on a free port, for `await using`. */
export async function listen(flags = [], env = {}) {
  const running = await start(["listen", "--port", "0", "--json", ...flags], {
    env: { PDESK_WEBHOOK_SECRET: SECRET, ...env },
  });
  const [{ url }] = running.lines();
  const deliveries = (count) => until(() => running.lines().length > count && running.lines().slice(1));
  /** Sends one delivery, and gives the line printed for it. */
  const send = async (init, path = "/") => {
    const before = running.lines().length;
    const response = await fetch(url + path, init);
    const line = (await deliveries(before)).at(-1);
    expect(await response.json()).toEqual({ status: line.status, reason: line.reason });
    expect(response.status).toBe(line.httpStatus);
    return line;
  };
  return { ...running, url, send, deliveries };
}
