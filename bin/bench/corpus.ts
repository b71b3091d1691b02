import { join } from "node:path";
import { type Bench, median, percentile, repeat, startPdesk, timed } from "./measure.ts";

const PAGES = 5000;
const VOCABULARY = 20_000;

/** Words as skewed as in prose: the commonest are on every page. */
export function wordSource(): () => string {
  let state = 1;
  return () => {
    state = (state * 48_271) % 2_147_483_647;
    return `w${Math.floor(VOCABULARY ** (state / 2_147_483_647)).toString(36)}ord`;
  };
}

export const benchCorpus: Bench = async (cwd) => {
  const word = wordSource();
  const words = (count: number): string => Array.from({ length: count }, word).join(" ");
  const nameOf = (page: number): string => `part-${page % 50}/page-${page}.${page % 2 ? "mdx" : "md"}`;
  let bytes = 0;
  for (let page = 0; page < PAGES; page++) {
    const sections = [1, 2, 3, 4].map(
      (step) =>
        `## ${words(3)}\n\n${words(110)} [${word()}](../${nameOf((page + step) % PAGES)})\n\n\`\`\`sh\n${words(12)}\n\`\`\``,
    );
    const text = `---\ntitle: ${words(3)}\n---\n\n<Note>\n  ${words(20)}\n</Note>\n\n${sections.join("\n\n")}\n`;
    bytes += await Bun.write(join(cwd, "docs", nameOf(page)), text);
  }
  await Bun.write(join(cwd, "scenario.yaml"), "name: large\nprompt: Build at {url}\ndocs:\n  folder: docs\n");
  const start = (round: number): ReturnType<typeof startPdesk> =>
    startPdesk([".", "--docs-mode", "full", "--log", `${round}.log`], cwd);
  const starts = await repeat(5, async (round) => {
    await using server = await start(round);
    return server.startMs;
  });

  await using server = await start(5);
  const search = async (): Promise<void> => {
    const params = { name: "search_docs", arguments: { query: words(4) } };
    const answer = await fetch(`${server.url}/mcp`, {
      method: "POST",
      body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "tools/call", params }),
    });
    if (!(await answer.text()).includes("/docs/part-")) throw new Error("A search found nothing");
  };
  const [first = 0, ...searches] = await repeat(201, () => timed(search));
  const slow = percentile(searches, 0.95);
  return [
    {
      what: `start, ${PAGES} pages (${(bytes / 1e6).toFixed(0)} MB)`,
      value: `${median(starts).toFixed(0)} ms`,
      target: "2000 ms",
      met: median(starts) < 2000,
    },
    {
      what: "search over MCP, median",
      value: `${median(searches).toFixed(1)} ms`,
      target: "20 ms",
      met: median(searches) < 20,
    },
    { what: "search, 95th percentile", value: `${slow.toFixed(1)} ms`, target: "20 ms", met: slow < 20 },
    { what: "a search sent at once, which waits for the index", value: `${first.toFixed(0)} ms` },
  ];
};
