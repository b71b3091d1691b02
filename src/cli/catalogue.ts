import type { Command } from "./command.ts";

interface Entry {
  group: string;
  summary: string;
  /** Commands load on demand, which keeps start-up to a few milliseconds. */
  load(): Promise<{ default: Command }>;
}

export const COMMANDS: Record<string, Entry> = {
  score: {
    group: "Everyday",
    summary: "Show what an agent fetched and where it hit dead ends",
    load: () => import("./score.ts"),
  },
  listen: {
    group: "Webhooks",
    summary: "Receive webhooks and verify each one",
    load: () => import("./listen.ts"),
  },
  probe: {
    group: "Webhooks",
    summary: "Test a receiver with genuine and bad deliveries",
    load: () => import("./probe.ts"),
  },
  tunnel: {
    group: "Webhooks",
    summary: "Give a local port a public https URL",
    load: () => import("./tunnel.ts"),
  },
};
