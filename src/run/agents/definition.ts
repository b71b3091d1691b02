import type { JsonObject } from "../../system/json.ts";
import type { Environment } from "../../system/process/environment.ts";
import type { AgentChoice } from "./agent.ts";
import type { Driver, Launch, LaunchContext, McpServer } from "./driver.ts";
import type { ReportedError } from "./progress.ts";
import type { Access, Provider } from "./provider.ts";

/**
 * All that pdesk knows of one agent. Each folder here exports one, and index.ts lists them. No key is optional, so that
 * the compiler names whatever a new agent lacks.
 */
export type AgentDefinition = KnownAgent | CommandAgent;

/** A way to run a command line of the user's as an agent, written `--agent ID:COMMAND`. */
export interface CommandAgent {
  kind: "command";
  id: string;
  /** What the help of `run` adds in brackets. */
  help: string | null;
  /** Loads its code only when called, because shell parsers and protocol libraries would slow every start. */
  driver(line: string, choice: AgentChoice): Promise<Driver>;
}

/** A product, such as Claude Code. All but `builtIn` also holds where a command line or an ACP adapter starts it. */
export interface KnownAgent {
  kind: "known";
  /** The word for `--agent` and `doctor`, and the folder of a trial that its sessions are copied to. */
  id: string;
  /** As it reads in a sentence. */
  name: string;
  /** Its name on the PATH. A command line that has this word is taken to run it. */
  program: string;
  builtIn: BuiltIn;
  /** Whether its transcript says what a run cost. If not, a budget in money needs the user's prices. */
  statesCost: boolean;
  /** Reads the user's own provider and login. `line` is the command line that runs it, or else empty, with `--model`. */
  access(line: string, model?: string): Access;
  variables: Variables;
  home: Home;
  sessions: Sessions;
  output: Output;
  /** Null where the protocol alone is enough. */
  acp: AcpExtensions | null;
}

/** What pdesk needs to start it by itself, as `--agent ID` asks. */
export interface BuiltIn {
  /** The command that installs it. */
  install: string;
  /** Other programs that must be on the PATH, each with the remedy for its absence. */
  needs: Record<string, string>;
  /** Harbor's names for it and for its maker, as in `-a claude-code -m anthropic/MODEL`. */
  harbor: { agent: string; maker: string };
  /** The command with which a person starts it, connected to that MCP server for one run only. */
  startByHand(server: { name: string; url: string }): string;
  /** What the experiment records of how it is started. It holds no secret and no scratch path. */
  settings(choice: AgentChoice): Record<string, unknown>;
  /**
   * How to run one prompt with nobody to ask, connected to the MCP servers of the trial, and in `context.session`
   * where there is one. `program` is a full path.
   */
  launch(program: string, choice: AgentChoice, context: LaunchContext): Launch;
}

/** The variables of its maker's API, which programs that pdesk does not know read as well. */
export interface Variables {
  /** Those by which a command line may choose a provider or a login, as in `KEY=value program`. */
  choosing: RegExp;
  /** For each variable that names a gateway, the keys that are meant for that gateway alone. */
  gateways: Record<string, RegExp>;
  /** Those of the user's that an unknown program gets, as a plain command and as an ACP agent. */
  passedOn: Record<"toCommands" | "toAcp", RegExp[]>;
  /** Where an unknown program with these variables would reach this maker's models. */
  route(env: Environment): Pick<Provider, "urls" | "gateway" | "model">;
  /** The variable that `--model` sets for a command line. */
  model: string | null;
}

/** What every trial's new HOME holds for it, since any command may start it with flags that pdesk does not choose. */
export interface Home {
  /** Its own folder within a HOME, where it keeps its login. system/process/toolchains.ts must never show it to a trial. */
  folder: string;
  /** The folder, from HOME, in which it looks for the user's skills. Each is a folder there, with a SKILL.md. */
  skills: string;
  /** The file, from HOME, that it reads as instructions in every project, besides the project's own. */
  instructions: string;
  /**
   * Its JSON or TOML settings files, by their paths from HOME. They must turn off any web tool that runs on its maker's
   * servers, which no closed network stops, and with `hasSearchTools` its other web tools too.
   */
  settings(trial: { hasSearchTools: boolean }): Record<string, JsonObject>;
  /** Added to the trial's environment, of which `base` is the start. */
  env(base: Environment): Record<string, string | undefined>;
}

/** Where it saves its sessions, which show subagents and the usage of each turn. */
export interface Sessions {
  /** Within its own folder. */
  folder: string;
  /** For a file's path within that folder, the path of its copy in the trial. Undefined if it is no session. */
  copyPath(path: string): string | undefined;
  /** Takes the place of a plain copy, for a file that is no transcript as it stands. */
  copy?(file: string, to: string): Promise<void>;
}

export interface Output {
  /** Whether this JSON object is one with which its output begins. */
  beginsWith(row: JsonObject): boolean;
  /** Follows that output, and tells `context.progress` what it shows. */
  watch(context: LaunchContext): Pick<Launch, "onRow" | "onEnd">;
  /** How it words an error of its model's API in plain text. */
  modelErrors: RegExp[];
}

/** What its ACP adapter needs or offers beyond the protocol. */
export interface AcpExtensions {
  /** Set where the command line names this agent. */
  env: Record<string, string>;
  /** Whether the model is left to `variables.model`, and not chosen over the protocol. */
  takesModelFromVariable: boolean;
  /** For the `_meta` of a new session. Every ACP agent is sent it, and ignores the keys of others. */
  sessionMeta(trial: { hasSearchTools: boolean }): JsonObject;
  /** Follows notifications that are not the protocol's own. */
  watch(progress: LaunchContext["progress"], servers: readonly McpServer[]): (message: JsonObject) => void;
  /** The kind of fault that an error's `data` names. */
  errorKind(data: JsonObject): ReportedError["kind"];
}
