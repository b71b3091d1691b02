import type { Diversion } from "./network/outward.ts";
import type { Connect, Send } from "./network/streams.ts";
import { newTrust } from "./network/trust.ts";
import { portsInUse } from "./sockets.ts";

export interface Command {
  argv: string[];
  cwd: string;
  env: Record<string, string>;
}

/** What a confined program may touch besides the system's own folders, which it can only read. */
export interface Bounds {
  writable: readonly string[];
  readable?: readonly string[];
  /** What it starts may go on after it has ended, as with a script that puts a server in the background. */
  daemons?: boolean;
}

/** This machine's way to run programs that nobody vouches for. */
export interface Confinement {
  kind: "bubblewrap" | "seatbelt" | "none";
  /** What must be kept from such programs, whether or not this confinement can do so. */
  hidden: readonly string[];
  /** The addresses that the user opened to them, as `HOST` or `HOST:PORT`. */
  allow: readonly string[];
  /** Whether each enclosure has ports of its own, so that two can be used at once. */
  ownPorts: boolean;
  enclose(): Promise<Enclosure>;
}

/**
 * Where one run of an agent, or one check of an app, takes place. Its programs reach each other and the addresses
 * that are admitted, and nothing else. Their loopback may not be pdesk's, so pdesk reaches them through this too.
 */
export interface Enclosure extends AsyncDisposable {
  /** Opens the host and port of each URL. A host may begin with `*.`. */
  admit(urls: readonly string[]): Promise<void>;
  /** Whether every connection that leaves it passes through pdesk, whatever proxy setting a program heeds. */
  ownNetwork: boolean;
  /** Takes an address to a server of pdesk's, unless it is also admitted. Absent where nothing is closed. */
  divert?(diversion: Diversion): Promise<void>;
  /** Whether a program within reaches that host itself. */
  isOpen(host: string, port: number): boolean;
  /** Add a certificate authority, in PEM, and the programs that start after that trust it. So does the browser. */
  trusted: string[];
  confine(command: Command, bounds: Bounds): Command;
  /** Sends a request to a server within. */
  fetch: Send;
  /** Connects as a program within would, and also to these URLs' hosts. Undefined where nothing is closed. */
  connector(alsoOpen: readonly string[]): Connect | undefined;
  /** The URL of a server within, as any other program of this machine must write it. */
  publish(url: string): Promise<string>;
  /**
   * From now on, servers within also answer at their own ports on this machine's loopback, where those are free.
   * A caller with PDESK_TRIAL_DIR set gets through only if that names one of these folders.
   * A new server is noticed within half a second, or by calling this again.
   */
  openToCallers(trialFolders: readonly string[]): Promise<void>;
  /** The ports of servers within that were not free, so that a caller reached another program there. */
  portsLostToCallers(): number[];
  /** The ports that a program within would find taken. */
  portsInUse(): number[];
  /** The hosts that programs within have asked for in vain. */
  refusedHosts(): string[];
}

/** Programs run with the user's own rights, on the machine's own network. */
export const NO_ENCLOSURE: Enclosure = {
  admit: async () => undefined,
  ownNetwork: false,
  isOpen: () => true,
  get trusted() {
    return [];
  },
  confine: (command) => command,
  fetch: (url, init) => fetch(url, init),
  connector: () => undefined,
  publish: async (url) => url,
  openToCallers: async () => undefined,
  portsLostToCallers: () => [],
  portsInUse,
  refusedHosts: () => [],
  [Symbol.asyncDispose]: async () => undefined,
};

export const UNCONFINED: Confinement = {
  kind: "none",
  hidden: [],
  allow: [],
  ownPorts: false,
  async enclose() {
    const trust = newTrust();
    return {
      ...NO_ENCLOSURE,
      trusted: trust.certificates,
      confine: (command) => ({ ...command, env: { ...command.env, ...trust.settingsFor(command)?.env } }),
      [Symbol.asyncDispose]: async () => trust[Symbol.asyncDispose](),
    };
  },
};
