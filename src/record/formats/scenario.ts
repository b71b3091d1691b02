import * as v from "valibot";
import { ArmEntry } from "./scenario-arm.ts";
import { described, oneOrMore, seconds, Text, UrlPath, VariableName, WebAddress } from "./scenario-fields.ts";
import { EvidenceStep } from "./scenario-step.ts";

export const Docs = v.strictObject({
  folder: v.optional(
    described(Text, "A folder of .md and .mdx files, relative to this file. Give this or site."),
  ),
  site: v.optional(
    described(Text, "The real site, as a URL or a built folder. It is copied once, into site.snapshot."),
  ),
  hosts: v.optional(
    described(v.array(WebAddress), "A list of the docs' production URLs, such as https://example.com/docs."),
    [],
  ),
  openapi: v.optional(described(Text, "An OpenAPI 3 or Swagger 2.0 file, in JSON or YAML.")),
  llms: v.optional(described(Text, "Your own llms.txt file. Without it, one is made from the pages.")),
  mcp: v.optional(described(WebAddress, "The URL of your own docs MCP server, which is proxied and logged.")),
  skills: v.optional(
    described(
      oneOrMore(Text),
      "What the skills surface serves: a skill's folder, a folder of those, or a list.",
    ),
  ),
  sdks: v.optional(
    described(
      v.array(Text),
      "A list of SDKs that `pdesk audit` holds the samples against: npm:NAME@RANGE, pypi:NAME==VERSION or a folder.",
    ),
  ),
  assets: v.optional(
    described(
      v.array(Text),
      "A list of folders that root-relative image links point into, such as ../public.",
    ),
    [],
  ),
  exclude: v.optional(
    described(
      v.array(Text),
      'A list of glob patterns for files that are not published, such as "internal/**".',
    ),
    [],
  ),
  redirects: v.optional(
    described(v.record(UrlPath, Text), 'Old paths and their targets, such as "/old/:rest*": "/new/:rest*".'),
    {},
  ),
  nav: v.optional(
    described(
      v.picklist(["all", "index"]),
      "Which pages the sidebar and llms.txt list: all, or index for only those that the home page links to.",
    ),
    "all",
  ),
  strict: v.optional(
    described(
      v.boolean(),
      "true if the pages are complete, so that a broken link or an unreachable page is the fault of the docs.",
    ),
    false,
  ),
});

export const Api = v.strictObject({
  mock: v.optional(described(Text, "A mock API built into pdesk, named after its built-in scenario.")),
  upstream: v.optional(
    described(WebAddress, "The URL of your test server or mock, such as http://127.0.0.1:4010."),
  ),
  command: v.optional(described(Text, "A shell command that starts your test server on the port in $PORT.")),
  files: v.optional(described(Text, "A folder that is copied into each trial for the command to run in.")),
  startTimeoutSeconds: v.optional(seconds("the command may take to start listening"), 120),
  hosts: v.optional(
    described(v.array(WebAddress), "A list of the API's production URLs, such as https://api.example.com."),
    [],
  ),
  baseUrlVariable: v.optional(
    described(VariableName, "The variable that tells your SDK where the API is. Every prompt then names it."),
  ),
  basePath: v.optional(
    described(UrlPath, "The path before every operation, such as /v1. Default: from OpenAPI."),
  ),
  stripBasePath: v.optional(
    described(v.boolean(), "true if the test server expects paths without the base path, as Prism does."),
    false,
  ),
  paths: v.optional(
    described(v.array(UrlPath), "A list of path prefixes that belong to the API besides those in OpenAPI."),
    [],
  ),
  mount: v.optional(
    described(UrlPath, "A prefix for the API in the sandbox, such as /api, if it collides with the docs."),
  ),
});

const Fact = v.union([
  Text,
  v.strictObject({
    text: described(Text, "The phrase."),
    page: described(Text, "The one page that must hold the phrase, as in {text, page}."),
  }),
]);

const Facts = v.optional(
  described(
    v.array(Fact),
    "A list of phrases that those pages must hold in both HTML and Markdown: each quoted text, or {text, page}.",
  ),
  [],
);

export const OutcomeEntry = v.strictObject({
  id: v.optional(
    described(
      v.pipe(v.number(), v.integer("is not a whole number"), v.minValue(1, "is below 1")),
      "The outcome's number. Default: its place in the list.",
    ),
  ),
  title: described(Text, "What a working app does, in one line."),
  hard: v.optional(described(v.boolean(), "true if the outcome is meant to be hard."), false),
  operations: v.optional(
    described(v.array(Text), "A list of the API operations that the outcome needs."),
    [],
  ),
  pages: v.optional(
    described(v.array(Text), "A list of the pages that carry the outcome, each by URL path or source file."),
    [],
  ),
  facts: Facts,
  evidence: v.optional(
    described(
      v.pipe(v.array(EvidenceStep), v.minLength(1, "is empty"), v.maxLength(50, "has more than 50 steps")),
      "A list of up to 50 steps that show that an app does it. Without any, a person judges the outcome.",
    ),
  ),
});

export const KnownError = v.strictObject({
  error: described(
    v.union([
      v.pipe(v.string(), v.regex(/^([45]\d\d|[A-Za-z][\w.-]*)$/, "is neither a status nor a name")),
      v.pipe(v.number(), v.minValue(400, "is below 400"), v.maxValue(599, "is above 599")),
    ]),
    "An HTTP status such as 401, or a built-in mock's name for an error.",
  ),
  operation: v.optional(described(Text, "The operation that gives it. Default: any.")),
  misleading: v.optional(
    described(v.boolean(), "true if the answer points away from its real cause."),
    false,
  ),
  pages: described(
    v.pipe(v.array(Text), v.minLength(1, "is empty")),
    "A list of the pages that say how to avoid it, each by URL path or source file.",
  ),
  facts: Facts,
});

export const MOST_TASKS = 500;
/** An id is typed after `--only`, and is part of the names of trials and of Harbor's tasks. */
export const TASK_ID = /^[A-Za-z\d][\w.-]{0,59}$/;

const TaskId = described(
  v.pipe(v.string(), v.regex(TASK_ID, "is not up to 60 letters, digits and hyphens")),
  "The task's name, for --task, --only and the report, such as add-search.",
);
const Prompt = described(Text, "The request given to the agent. {url} stands for the sandbox's URL.");

/** The keys that a task shares with a scenario that is one task. */
const TASK_KEYS = {
  starter: v.optional(
    described(Text, "A folder with the codebase to work on. It is copied into the workspace and committed."),
  ),
  test: v.optional(
    described(
      v.union([Text, v.literal(false)]),
      "A shell command that runs the starter's own tests, or false to run none. Default: found from its files.",
    ),
  ),
  reference: v.optional(
    described(Text, "A folder with an app that must pass. It is laid over the starter, if there is one."),
  ),
  wrong: v.optional(
    described(
      oneOrMore(Text),
      "A list of folders, each with an app that must fail. Each is laid over the starter, if there is one.",
    ),
  ),
  outcomes: v.optional(
    described(v.array(OutcomeEntry), "A list of outcomes, each with a title and evidence."),
    [],
  ),
};

const Task = v.strictObject({
  id: TaskId,
  title: v.optional(described(Text, "The task in a few words. Default: id.")),
  prompt: Prompt,
  ...TASK_KEYS,
});

/** A `task.yaml`. Its folder's name stands in for a missing id. */
export const TaskFile = v.strictObject({ ...Task.entries, id: v.optional(TaskId) });

/** The order of the keys is part of a scenario's digest. */
export const ScenarioFile = v.pipe(
  v.strictObject({
    format: v.optional(described(v.literal(1), "The version of this file format. This pdesk reads 1."), 1),
    name: described(Text, "A short name, recorded in each trial."),
    title: v.optional(described(Text, "The name of the docs site. Default: name.")),
    summary: v.optional(described(Text, "One sentence about the API, for llms.txt.")),
    prompt: v.optional(Prompt),
    tasks: v.optional(
      described(
        v.union([
          Text,
          v.pipe(
            v.array(Task),
            v.minLength(1, "is empty"),
            v.maxLength(MOST_TASKS, `has more than ${MOST_TASKS} tasks`),
          ),
        ]),
        "In place of prompt: a list of tasks, or a folder that holds a folder with a task.yaml for each.",
      ),
    ),
    runtimePrompt: v.optional(
      described(Text, "The request for an agent that has a mock's runtime MCP and no docs."),
    ),
    docs: v.optional(described(Docs, "Where the docs come from. It needs a folder or site key.")),
    api: v.optional(described(Api, "The API behind the sandbox. It needs an upstream, command or mock key.")),
    setup: v.optional(
      described(
        Text,
        "A shell command that makes a trial's account, and prints its variables as NAME=VALUE.",
      ),
    ),
    teardown: v.optional(
      described(Text, "A shell command that removes that account. It has those variables."),
    ),
    grader: v.optional(
      described(
        Text,
        "A grader built into pdesk, named after its built-in scenario. It takes the place of evidence.",
      ),
    ),
    starter: TASK_KEYS.starter,
    test: TASK_KEYS.test,
    reference: TASK_KEYS.reference,
    wrong: TASK_KEYS.wrong,
    arms: v.optional(
      described(
        v.pipe(v.array(ArmEntry), v.minLength(1, "is empty"), v.maxLength(100, "has more than 100 arms")),
        "A list of what `pdesk run` compares, the control first: each a mode, ship, or {name, …}. Default: html and full.",
      ),
    ),
    outcomes: TASK_KEYS.outcomes,
    errors: v.optional(
      described(
        v.array(KnownError),
        "A list of API errors, each with an error and the pages to blame for it.",
      ),
      [],
    ),
  }),
  v.title("pdesk scenario"),
);

export type ScenarioConfig = v.InferOutput<typeof ScenarioFile>;
export type TaskConfig = v.InferOutput<typeof TaskFile>;
export type DocsConfig = v.InferOutput<typeof Docs>;
export type ApiConfig = v.InferOutput<typeof Api>;
export type Outcome = v.InferOutput<typeof OutcomeEntry> & { id: number };
export type KnownError = v.InferOutput<typeof KnownError>;

export const NO_DOCS: DocsConfig = v.parse(Docs, {});
