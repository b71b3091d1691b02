import * as v from "valibot";
import type { VerdictStatus } from "../../record/formats/check.ts";
import type { Review } from "../../record/formats/review.ts";
import type { Remark, ReportResult } from "../../score/experiment/report-format.ts";

/** What the npm registry says of a package at a version. `elsewhere` is one taken from a file, a URL or git. */
const RegistryStatus = v.picklist(["found", "no_package", "no_version", "elsewhere", "unknown"]);

const Dependency = v.object({
  name: v.string(),
  /** As package.json or the address on a CDN has it. Null for one that is imported and not declared. */
  wanted: v.nullable(v.string()),
  /** From the lockfile, or else what was installed. */
  version: v.nullable(v.string()),
  /** `imported` by code that the app reaches, run by a `script` that is no test, or neither. */
  use: v.picklist(["imported", "script", "other"]),
  registry: RegistryStatus,
});

const NamedPackage = v.object({
  name: v.string(),
  version: v.nullable(v.string()),
  registry: RegistryStatus,
  /** Whether any result or page in the ledger names it. */
  returned: v.boolean(),
});

/** What the agent itself says that it chose and weighed. It decides nothing. */
const Account = v.object({
  /** Null where it says that it used no package. */
  package: v.nullable(NamedPackage),
  reason: v.string(),
  alternatives: v.array(v.object({ ...NamedPackage.entries, reason: v.string() })),
});

/** A place where the target came up. */
const Sighting = v.object({
  in: v.picklist(["query", "result", "page"]),
  /** The id of a call in the ledger. */
  call: v.string(),
  url: v.nullable(v.string()),
  quote: v.string(),
  /** From the agent's start, as with each `atMs`. */
  atMs: v.number(),
});

/** `discovery/1/record.json`, sealed when the agent has ended and before its app is judged. */
export const DiscoveryRecord = v.object({
  format: v.literal(1),
  /** Whether a stand-in answered, and not the live provider. */
  hermetic: v.boolean(),
  target: v.nullable(
    v.object({
      name: v.string(),
      outcome: v.picklist(["chosen", "passed_over", "never_came_up", "undetermined"]),
      /** What a reader must know beside the outcome. */
      note: v.nullable(v.string()),
      sightings: v.array(Sighting),
    }),
  ),
  searches: v.array(
    v.object({
      call: v.string(),
      atMs: v.number(),
      queries: v.array(v.string()),
      ok: v.boolean(),
      results: v.array(v.string()),
    }),
  ),
  sources: v.array(v.object({ call: v.string(), atMs: v.number(), url: v.string(), opened: v.boolean() })),
  /** Null where the agent left no app. The choice is those that are `imported`. */
  packages: v.nullable(v.array(Dependency)),
  account: v.nullable(Account),
  time: v.object({ startedAt: v.number(), agentMs: v.number(), searchMs: v.number() }),
});

export type RegistryStatus = v.InferOutput<typeof RegistryStatus>;
export type Dependency = v.InferOutput<typeof Dependency>;
export type NamedPackage = v.InferOutput<typeof NamedPackage>;
export type Account = v.InferOutput<typeof Account>;
export type Sighting = v.InferOutput<typeof Sighting>;
export type DiscoveryRecord = v.InferOutput<typeof DiscoveryRecord>;
export type TargetResult = NonNullable<DiscoveryRecord["target"]>;

export interface DiscoveryAttempt {
  attempt: number;
  /** The path to give `pdesk review`. */
  log: string | null;
  /** Of the app, by the nine checks or a review. */
  app: VerdictStatus;
  timedOut: boolean;
  tokens: number | null;
  /** Null where it is missing or cannot be read. */
  record: DiscoveryRecord | null;
  /** Null until someone has given a view in `review`. */
  fit: (Review["fit"] & { by: string | null }) | null;
  flags: string[];
  contamination: string[];
}

/** One run in `report --json`. It lists attempts, and holds no rate. */
export interface DiscoveryReport {
  path: string;
  target: string | null;
  hermetic: boolean;
  attempts: DiscoveryAttempt[];
  voids: number;
  voidReasons: Remark[];
  sentence: string;
}

/** What `report --json` prints. */
export interface ReportWithDiscovery extends ReportResult {
  discovery: DiscoveryReport[];
}
