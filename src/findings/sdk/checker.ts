import type { SdkNameKind } from "../../record/formats/sdk-evidence.ts";
import type { Sdk } from "./install.ts";

/** What is done to a value to make another, as the code on each side of it: `await ` and `.index("a")`. */
export interface Step {
  before: string;
  after: string;
  /** The same without arguments, so that two ways of making the same thing can be told to be one. */
  shape: string;
}

/** Something that can be made from an import alone, so that any sample can be given it. */
export interface Value {
  module: string;
  /** Without it, the module itself. */
  exported?: string;
  steps: readonly Step[];
}

/** A sample gives a name a meaning. With neither `value` nor `from`, that has nothing to do with an import. */
export interface Definition {
  name: string;
  value?: Value;
  /** It is made from another name. */
  from?: { name: string; step: Step };
}

/** What can be read off a sample, or a part of one, without types. Lines count from 0. */
export interface Outline {
  /** As the checker will get it. Its lines are those of the sample. */
  code: string;
  /** The line of the sample on which this part begins. */
  line: number;
  modules: string[];
  definitions: Definition[];
  /** The names that it uses and does not define, each with the names that follow it after a dot. */
  free: Map<string, string[]>;
  /** The line of the first syntax error. */
  brokenAt?: number;
}

/** A sample, with a value for each free name that is taken to be the SDK's. */
export interface Reading {
  outline: Outline;
  given: ReadonlyMap<string, Value>;
}

/** A name that a sample uses, on a type of the SDK's that lacks it. */
export interface MissingName {
  sdk: Sdk;
  kind: SdkNameKind;
  name: string;
  line: number;
  owner: string;
  /** The names that the owner does have. */
  known: readonly string[];
  /** The owner's properties that have this name. */
  under?: readonly string[];
  /** It is read from or written to plain data, which the SDK may only pass on. */
  isData?: boolean;
  /** The SDK's code gives reason to think that its types leave the name out. */
  mayExist?: boolean;
}

export type Lacked = Omit<MissingName, "line">;

export interface Checked {
  /** Whether any name was looked up on a type of the SDK's. */
  reachedSdk: boolean;
  missing: MissingName[];
}

/** One language's own checker, with the SDKs of that language. Questions come in batches, as each starts an analysis. */
export interface Checker extends AsyncDisposable {
  /** Undefined for a sample that is nested too deeply. */
  outline(code: string): Outline[] | undefined;
  /** The SDK that a module belongs to. */
  sdkOf(module: string): Sdk | undefined;
  /** The modules that a sample would import first. */
  mainModules: readonly string[];
  /** Empty where the type is not known. */
  membersOf(values: readonly Value[]): Promise<ReadonlySet<string>[]>;
  /** An instance of each of the SDKs' classes. `members` may be rough. */
  instances(): Promise<{ className: string; value: Value; members: ReadonlySet<string> }[]>;
  /** Undefined for a sample that the checker broke down on. */
  check(readings: readonly Reading[]): Promise<(Checked | undefined)[]>;
}

/** The code that makes a value, given the name under which its import stands. */
export function expressionOf({ steps }: Value, imported: string): string {
  return steps.reduce((inner, { before, after }) => `(${before}${inner}${after})`, imported);
}

export function shapeOf({ module, exported, steps }: Value): string {
  return `${module} ${exported ?? ""}${steps.map(({ shape }) => shape).join("")}`;
}

const PLACEHOLDER = /(?<=[=(,:[] ?|^[ \t]{0,40})<([A-Za-z][\w .-]{0,60})>(?= ?[,;)\]}]|$)/gm;

/** `<YOUR_KEY>` in the place of a value becomes a name that no checker knows. A tag that is closed later is JSX. */
export function withoutPlaceholders(code: string): string {
  const closed = new Set(code.match(/(?<=<\/)[\w.-]+/g));
  return code.replace(PLACEHOLDER, (found, words: string) =>
    closed.has(words.split(" ")[0] ?? "") ? found : "pdesk_placeholder",
  );
}
