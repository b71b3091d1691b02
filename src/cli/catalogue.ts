import type { Command } from "./command.ts";

interface Entry {
  group: string;
  summary: string;
  /** Commands load on demand, which keeps start-up to a few milliseconds. */
  load(): Promise<{ default: Command }>;
}

export const COMMANDS: Record<string, Entry> = {};
