import { isLoopbackHost } from "../../system/http/hosts.ts";
import type { RunningApp } from "./start-app.ts";

/** Whether a URL is the app's. Asking the system is slow, and a port that was the app's stays so for the length of a check. */
export function ownership(app: RunningApp): (url: URL) => boolean {
  const known = new Set<number>();
  return ({ hostname, port }) => {
    if (!isLoopbackHost(hostname)) return false;
    if (!known.has(Number(port))) for (const socket of app.listeners()) known.add(socket.port);
    return known.has(Number(port));
  };
}
