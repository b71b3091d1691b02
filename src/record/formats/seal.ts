import * as v from "valibot";

/** Each kind of seal has a folder of this name, in which its seals are numbered. */
export const SEAL_KINDS = [
  "discovery",
  "submissions",
  "checks",
  "questions",
  "answers",
  "scores",
  "summaries",
] as const;
export type SealKind = (typeof SEAL_KINDS)[number];

/** Paths are relative, with `/` between their parts. A folder is listed only when it is empty. */
const Entry = v.variant("type", [
  v.object({ path: v.string(), type: v.literal("file"), sha256: v.string(), executable: v.boolean() }),
  v.object({ path: v.string(), type: v.literal("link"), target: v.string() }),
  v.object({ path: v.string(), type: v.picklist(["folder", "special"]) }),
]);

const LeftOut = v.object({
  path: v.string(),
  why: v.picklist(["packages", "virtualenv", "cache", "history", "pdesk", "outward link", "special file"]),
  /** What a virtualenv held, each as `name==version`. */
  packages: v.optional(v.array(v.string())),
});

/** A file of an app, from the app's folder, with the names of the secrets that were masked in it. */
const MaskedFile = v.object({ path: v.string(), names: v.array(v.string()) });

/** `seal.json`: all that a sealed folder holds. */
export const Seal = v.object({
  format: v.literal(1),
  /** Where it belongs, such as `submissions/2`. */
  name: v.string(),
  /** Milliseconds since the epoch. */
  sealedAt: v.number(),
  entries: v.array(Entry),
  leftOut: v.array(LeftOut),
  masked: v.optional(v.array(MaskedFile)),
});

/** `ledger.json`: every seal of one trial, so that none can be taken away or brought in. */
export const Ledger = v.object({
  format: v.literal(1),
  /** Stands for the trial's identity. Null where the app was checked without one. */
  trial: v.nullable(v.string()),
  /** The SHA-256 of each `seal.json`, by the seal's name. */
  seals: v.record(v.pipe(v.string(), v.regex(new RegExp(`^(${SEAL_KINDS.join("|")})/\\d+$`))), v.string()),
  /** Each ledger that this one goes on from and that its signer could not vouch for, as a compact JWS. */
  inherited: v.optional(v.array(v.string()), []),
});

export type Entry = v.InferOutput<typeof Entry>;
export type LeftOut = v.InferOutput<typeof LeftOut>;
export type MaskedFile = v.InferOutput<typeof MaskedFile>;
export type Seal = v.InferOutput<typeof Seal>;
export type Ledger = v.InferOutput<typeof Ledger>;

export interface Problem {
  path: string;
  kind: "changed" | "missing" | "added" | "signature";
  detail: string;
}

/** What `verify --json` prints. */
export interface VerifyResult {
  format: 1;
  verified: boolean;
  /** The thumbprint of each key that was trusted, and its file. */
  keys: { id: string; file: string }[];
  seals: { path: string; verified: boolean; files: number; problems: Problem[] }[];
}
