import type { DescribedApi, DocsText } from "../../record/formats/docs-text.ts";
import type { KnownError, Outcome } from "../../record/formats/scenario.ts";
import type { Corpus } from "../docs/corpus.ts";
import type { Rehost } from "../docs/hosts.ts";
import type { Installs } from "../docs/installs.ts";
import type { Api, ApiContext, Backend, BackendSetting } from "./api.ts";

/** All that a sandbox needs to know about the task that it is started for. */
export interface ServedTask {
  /** Undefined in a scenario with a top-level prompt, which is one task. */
  id: string | undefined;
  /** `{url}` stands for the sandbox's URL. */
  prompt: string;
  outcomes: readonly Outcome[];
}

/** A scenario, loaded: all that a sandbox needs to know about it. */
export interface Scenario {
  name: string;
  /** The whole path of its scenario.yaml, unless it is built in. */
  file?: string;
  /** For an agent that gets the runtime MCP and no docs. Undefined where the API has no such tools. */
  runtimePrompt?: string;
  /** The id of the built-in grader that judges it. */
  grader?: string;
  errors: readonly KnownError[];
  /** Changes when its file does, apart from comments, layout and the tasks of a suite. */
  digest: string;
  /** The user's own files that hold it and its docs. A built-in scenario has none. */
  sources: string[];
  corpus: Corpus;
  /** The team's own llms.txt. */
  ownIndex?: DocsText;
  /** What its docs are held against. Undefined where it has neither an OpenAPI file nor a mock. */
  describedApi?: DescribedApi;
  /** The paths of the pages that an arm has taken out of it. */
  withheld?: readonly string[];
  /** What an arm installs for its agent. */
  installs?: Installs;
  /** False where the scenario has neither docs nor an API, and is only a request. */
  servesAnything: boolean;
  strict: boolean;
  /** The team's own docs MCP server. */
  docsMcp?: string;
  rehost: Rehost;
  /** The variable that points an SDK at the API, and the path in the sandbox that it names. */
  baseUrl?: { variable: string; path: string };
  openBackend?(setting: BackendSetting): Promise<Backend>;
  startApi?(context: ApiContext): Promise<Api>;
}
