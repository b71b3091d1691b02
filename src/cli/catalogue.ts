import type { Command } from "./command.ts";

interface Entry {
  group: string;
  summary: string;
  /** Commands load on demand, which keeps start-up to a few milliseconds. */
  load(): Promise<{ default: Command }>;
}

export const COMMANDS: Record<string, Entry> = {
  demo: {
    group: "Everyday",
    summary: "Watch a script go from install to invoice in both configurations",
    load: () => import("./demo.ts"),
  },
  audit: {
    group: "Everyday",
    summary: "Find wrong lines in your docs, with no agent and no key",
    load: () => import("./audit.ts"),
  },
  serve: {
    group: "Everyday",
    summary: "Stand up the docs and API in one configuration for an agent",
    load: () => import("./serve.ts"),
  },
  score: {
    group: "Everyday",
    summary: "Fill the six columns of a trial, and name the lines at fault",
    load: () => import("./score.ts"),
  },
  init: {
    group: "Everyday",
    summary: "Start a scenario for your own docs and API",
    load: () => import("./init.ts"),
  },
  run: {
    group: "Everyday",
    summary: "Run an agent k times in each arm, and give a verdict",
    load: () => import("./run.ts"),
  },
  report: {
    group: "Everyday",
    summary: "Give pass^k and the six columns over many attempts",
    load: () => import("./report.ts"),
  },
  fix: {
    group: "Everyday",
    summary: "Turn findings into a patch to the docs, and test it",
    load: () => import("./fix.ts"),
  },
  gate: {
    group: "Everyday",
    summary: "Say whether a change to the docs makes agents worse",
    load: () => import("./gate.ts"),
  },
  doctor: {
    group: "Before a run",
    summary: "Say what is missing on this machine, and how to get it",
    load: () => import("./doctor.ts"),
  },
  trace: {
    group: "Before a run",
    summary: "Check that the docs carry every outcome",
    load: () => import("./trace.ts"),
  },
  check: {
    group: "After a run",
    summary: "Grade a built app, or test a scenario's own tasks",
    load: () => import("./check.ts"),
  },
  review: {
    group: "After a run",
    summary: "Judge a trial's outcomes and causes on a local page",
    load: () => import("./review.ts"),
  },
  compare: {
    group: "After a run",
    summary: "Say whether a candidate beats a base, and whether to promote it",
    load: () => import("./compare.ts"),
  },
  verify: {
    group: "After a run",
    summary: "Check the seals on submissions and results",
    load: () => import("./verify.ts"),
  },
  live: {
    group: "Web discovery",
    summary: "Put sealed questions to a market search once, and check its evidence",
    load: () => import("./live.ts"),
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
  export: {
    group: "Many machines",
    summary: "Write a task for each arm, to run in Harbor",
    load: () => import("./export.ts"),
  },
  harbor: {
    group: "Many machines",
    summary: "What an exported task runs in its containers",
    load: () => import("./harbor.ts"),
  },
};
