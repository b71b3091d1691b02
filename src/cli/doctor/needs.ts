import { tmpdir } from "node:os";
import { requireRuntimes } from "../../grade/app/faults.ts";
import { launchBrowser } from "../../grade/browser/browser.ts";
import { requireBrowser } from "../../grade/browser/find-browser.ts";
import { providerText } from "../../record/formats/provider.ts";
import type { KnownAgent } from "../../run/agents/definition.ts";
import { KNOWN_AGENTS } from "../../run/agents/index.ts";
import { prepareAgent } from "../../run/agents/prepare.ts";
import { findCloudflared, installAdvice, quickTunnelEnvironment } from "../../serve/tunnel/program.ts";
import { requireCorpusTools } from "../../studies/corpus/workspace.ts";
import { connectProvider } from "../../studies/search/parallel.ts";
import { environmentError, PdeskError, reasonOf } from "../../system/error.ts";
import { UNCONFINED } from "../../system/process/confinement.ts";
import { findConfinement } from "../../system/process/find-confinement.ts";
import { requirePosix } from "../../system/process/posix.ts";
import { runTrusted } from "../../system/process/run-trusted.ts";

/** Something that a command needs of the machine. It is looked for by that command's own code. */
export interface Need {
  id: string;
  neededFor: string;
  /** Says what is there, or throws the error that says what is not. */
  look(signal: AbortSignal): string | Promise<string>;
}

export const NEEDS: readonly Need[] = [
  { id: "browser", neededFor: "grading an app, in check, run and demo", look: browser },
  { id: "node", neededFor: "starting a Node.js app, and looking up packages", look: node },
  { id: "git", neededFor: "a corpus, a starter, gate and fix", look: git },
  { id: "bubblewrap", neededFor: "closing a trial off, in run and check", look: confinement },
  ...KNOWN_AGENTS.map((agent) => ({
    id: agent.id,
    neededFor: `run --agent ${agent.id}`,
    look: (signal: AbortSignal) => lookAtAgent(agent, signal),
  })),
  { id: "cloudflared", neededFor: "tunnel, and --tunnel", look: cloudflared },
  { id: "search", neededFor: "web search, in discovery and live", look: search },
];

async function browser(signal: AbortSignal): Promise<string> {
  requirePosix("Grading");
  await using opened = await launchBrowser({ offline: true, signal });
  await opened.newPage();
  return `${requireBrowser()} ${opened.playwright.version()} started and opened a page.`;
}

function node(): string {
  requireRuntimes(["node", "npm"]);
  return "node and npm are on the PATH.";
}

function git(): string {
  requireCorpusTools();
  return "git is on the PATH.";
}

async function confinement(): Promise<string> {
  const { kind } = await findConfinement([]);
  return `A program ran under ${kind}, closed off from your files and network.`;
}

async function cloudflared(signal: AbortSignal): Promise<string> {
  const program = findCloudflared();
  const env = quickTunnelEnvironment(process.env);
  const { code, stdout, stderr } = await runTrusted({
    argv: [program, "--version"],
    cwd: tmpdir(),
    env,
    timeoutMs: 20_000,
    signal,
  }).catch((error: unknown) => ({ code: null, stdout: "", stderr: reasonOf(error) }));
  if (code === 0) return `${program} ${/\d+\.\d+\.\d+/.exec(stdout)?.[0] ?? "of unknown version"} started.`;
  throw environmentError(
    "cloudflared_broken",
    `\`${program} --version\` failed: ${stderr.trim().split("\n")[0] || "it printed nothing"}.`,
    `To install it again, ${installAdvice(process.platform, process.arch)}.`,
  );
}

function search(): string {
  connectProvider();
  return "PARALLEL_API_KEY is set.";
}

/** Whether it starts, and which provider and login a trial would be given. Only that provider can say that the login is good. */
async function lookAtAgent({ id, program, access }: KnownAgent, signal: AbortSignal): Promise<string> {
  const agent = await prepareAgent({ agent: id, env: {}, confinement: UNCONFINED }).catch(
    (error: unknown) => {
      // `run` has one code for an agent that is not there and one that does not start.
      const isThere = error instanceof PdeskError && error.code === "no_agent" && Bun.which(program);
      throw isThere ? environmentError("agent_broken", error.message, error.remedy) : error;
    },
  );
  const started = `${program} ${agent.about.version ?? "of unknown version"} started`;
  const providers = agent.providers({});
  if (providers.some(({ login }) => login === null))
    throw environmentError(
      "no_login",
      `${started}, but has no login that a trial can use.`,
      access("").loginRemedy,
    );
  await agent.requireLogin({}, { rounds: 1, timeoutMs: 0 }, signal);
  return `${started}. It would use ${providers.map(providerText).join("; ")}.`;
}
