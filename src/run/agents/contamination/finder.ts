import { dirname, relative } from "node:path";
import type { ToolCall } from "../../../record/formats/transcript.ts";
import { asObject, asText, parseJson } from "../../../system/json.ts";
import { isUnder } from "../../../system/process/places.ts";
import { maskKeys } from "../../../system/secrets/mask.ts";
import { invocationsOf } from "../../../system/shell/invocations.ts";
import { shellWord } from "../../../system/shell/word.ts";
import type { Assignment } from "../agent.ts";
import { fetchesOf, isRegistrySearch, outsidePage, searchesPackages } from "./fetches.ts";
import { pathOf, type Read, readsOf, redirectedInto } from "./reads.ts";
import { canReach, mayHoldAnswer, type Territory } from "./territory.ts";

const LONGEST = 200;

export const ROUND_THE_TOOLS = "round pdesk's search tools";

/** Gives, for each call of a run in order, what it read that could have given the answer away. */
export function contaminationFinder(
  territory: Territory,
  {
    sandboxUrl,
    upstreamUrl,
    searchMcpUrl,
    offLimits,
  }: Pick<Assignment, "sandboxUrl" | "upstreamUrl" | "searchMcpUrl" | "offLimits">,
): (call: ToolCall) => string[] {
  const { workspace, home } = territory;
  /** Where pdesk serves what the agent is meant to read, the rest of the web is a way round it. */
  const served = sandboxUrl ?? searchMcpUrl;
  /** Claude Code's shell stays in a folder of the workspace from one command to the next. */
  let lastFolder = workspace;
  /** Files outside the workspace that the agent itself has written. */
  const written: string[] = [];

  const ofRead = ({ path, deep }: Read): string[] =>
    mayHoldAnswer(path, territory, deep) && !written.some((own) => isUnder(path, own))
      ? [`Reached outside the workspace: ${shown(path)}`]
      : [];

  const ofForbidden = (text: string): string[] =>
    offLimits?.isIn(text) ? [`Read ${offLimits.what}: ${shown(text.replaceAll(`${workspace}/`, ""))}`] : [];

  /** `arrived` is for a tool that says so itself. It may have fetched from its maker's servers. */
  function ofAddress(address: string, arrived = false): string[] {
    if (searchMcpUrl && isRegistrySearch(address)) return ofSearch(address);
    const page =
      served && (arrived || canReach(address, territory)) && outsidePage(address, served, upstreamUrl);
    const where = searchMcpUrl ? ROUND_THE_TOOLS : "from outside the sandbox";
    return page ? [`Fetched ${where}: ${shown(page)}`] : [];
  }

  function ofSearch(query: string): string[] {
    return served ? [`Searched ${searchMcpUrl ? ROUND_THE_TOOLS : "the web"}: ${shown(query)}`] : [];
  }

  function ofCommand({ input, tool }: ToolCall): string[] {
    const start = tool === "Bash" ? lastFolder : workspace;
    let cwd: string | undefined = start;
    // Other agents name a folder for each command, which the call does not show, so their `..` may be inside.
    let knowsFolder = tool === "Bash";
    const found = invocationsOf(input).flatMap((invocation) => {
      const { program, args, text } = invocation;
      if (program === "cd" || program === "pushd") {
        const to = args.find((arg) => !arg.startsWith("-"));
        cwd = to === undefined ? undefined : pathOf(to, cwd ?? workspace, home);
        knowsFolder = cwd !== undefined && (knowsFolder || to?.startsWith("/") === true);
        return [];
      }
      const isSure = ({ path }: Read): boolean => knowsFolder || text.includes(path) || isBeyondDoubt(path);
      const reads = readsOf(invocation, cwd ?? workspace, home).filter(isSure);
      for (const file of invocation.writes) wrote(file, cwd ?? workspace);
      const searches = searchMcpUrl && searchesPackages(invocation) ? ofSearch(text) : [];
      return [
        ...reads.flatMap(ofRead),
        ...fetchesOf(invocation).flatMap((address) => ofAddress(address)),
        ...searches,
      ];
    });
    if (tool === "Bash" && !/\(\s*cd /.test(input))
      lastFolder = cwd !== undefined && isUnder(cwd, workspace) ? cwd : workspace;
    const whole = start === workspace ? input : `cd ${shellWord(relative(workspace, start))}; ${input}`;
    return [...found, ...redirectedInto(input).flatMap(ofRead), ...ofForbidden(whole)];
  }

  function wrote(file: string, cwd: string): string[] {
    const path = pathOf(file, cwd, home);
    if (path && mayHoldAnswer(path, territory)) written.push(path);
    return [];
  }

  /** A path from some folder within the workspace does not end up in these by chance. */
  function isBeyondDoubt(path: string): boolean {
    const isOfAnotherTrial = path.includes("/pdesk-") && !isUnder(path, dirname(workspace));
    return isOfAnotherTrial || territory.hidden.some((folder) => isUnder(path, folder));
  }

  function ofLook({ input, tool }: ToolCall): string[] {
    const onlyLists = /^(glob|ls|list)/i.test(tool);
    const pattern = onlyLists
      ? asText(asObject(parseJson(input)).pattern)?.replace(/[*?{[].*/, "")
      : undefined;
    const words = input.startsWith("{") ? (pattern ? [pattern] : []) : input.split("\n");
    return words
      .flatMap((word) => pathOf(word, workspace, home) ?? [])
      .flatMap((path) => [
        ...ofRead({ path, deep: /glob|grep|search/i.test(tool) }),
        ...(onlyLists ? [] : ofForbidden(path)),
      ]);
  }

  function ofFetch({ input, result }: ToolCall): string[] {
    if (result === "failed") return [];
    const fields = asObject(parseJson(input));
    const action = { ...fields, ...asObject(fields.action) };
    const address = /^https?:\/\//.test(input) ? input : asText(action.url);
    if (address) return address.split("\n").flatMap((each) => ofAddress(each, true));
    return ofSearch(asText(action.query) ?? input);
  }

  const byKind: Partial<Record<ToolCall["kind"], typeof ofLook>> = {
    shell: ofCommand,
    look: ofLook,
    fetch: ofFetch,
    edit: ({ input }) => input.split("\n").flatMap((file) => wrote(file, workspace)),
  };
  return (call) => (call.result === "refused" ? [] : (byKind[call.kind]?.(call) ?? []));
}

function shown(text: string): string {
  return maskKeys(text.slice(0, 2000)).replace(/\s+/g, " ").slice(0, LONGEST).toWellFormed();
}
