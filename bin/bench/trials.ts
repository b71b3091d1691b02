import { appendFileSync, copyFileSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { readManifest, writeManifest } from "../../src/record/manifest.ts";
import { TRIAL_FILES } from "../../src/record/trial-paths.ts";
import { seededRandom } from "../../src/score/statistics/random.ts";
import { wordSource } from "./corpus.ts";
import { startPdesk } from "./measure.ts";
import { installApp } from "./world.ts";

export const CALLS = 100;
const USAGE = { input_tokens: 100, output_tokens: 10 };
export const TOKENS = (CALLS + 1) * (USAGE.input_tokens + USAGE.output_tokens);
export const FAILED_TESTS = 3;

type LogEvent = Record<string, unknown>;

/** What one real sandbox stored and answered. Each made-up trial draws on it. */
interface Material {
  url: string;
  folder: string;
  start: LogEvent;
  pages: { event: LogEvent; text: string }[];
  requests: LogEvent[];
  answer: string;
  refusal: { event: LogEvent; text: string };
}

async function gatherMaterial(cwd: string, baseline: string | undefined): Promise<Material> {
  const folder = join(cwd, "real.trial");
  const texts = new Map<unknown, string>();
  let [url, answer, refused] = ["", "", ""];
  {
    await using sandbox = await startPdesk(["--docs-mode", "full", "--log", "real.log"], cwd);
    url = sandbox.url;
    for (const { path } of readManifest(folder)?.pages ?? [])
      for (const form of [path, `${path}.md`]) texts.set(form, await (await fetch(url + form)).text());
    answer = JSON.stringify(await (await installApp(url)).openJob(), null, 2);
    refused = await (
      await fetch(`${url}/api/2026-01/repairer.jobs.insert`, { method: "POST", body: "{}" })
    ).text();
  }
  // Both versions read the coverage file of the older one, which cannot read today's.
  if (baseline) {
    await (await startPdesk(["--docs-mode", "full", "--log", "old.log"], cwd, baseline))[
      Symbol.asyncDispose
    ]();
    copyFileSync(join(cwd, "old.trial", TRIAL_FILES.coverage), join(folder, TRIAL_FILES.coverage));
  }
  const events = Bun.JSONL.parse(readFileSync(join(cwd, "real.log"))) as LogEvent[];
  const requests = events.filter(({ evt }) => evt === "api_request");
  return {
    ...{ url, folder, answer, start: events[0] ?? {} },
    pages: events.flatMap((event) => {
      const text = texts.get(event.path);
      return text ? { event, text } : [];
    }),
    requests: requests.slice(0, -1),
    refusal: { event: requests.at(-1) ?? {}, text: refused },
  };
}

interface Call {
  name: string;
  input: object;
  output: string;
  failed?: boolean;
  /** What the sandbox logged meanwhile. */
  events?: LogEvent[];
}

/** The calls of one agent: it reads pages, tries requests, of which some are refused, and then edits and tests. Each failed test is mended. */
function callsOf(material: Material, url: string, random: () => number, word: () => string): Call[] {
  const pick = <Item>(items: readonly Item[]): Item => items[Math.floor(random() * items.length)] as Item;
  const lines = (most: number, line: () => string): string =>
    Array.from({ length: Math.ceil(random() * most) }, line).join("\n");
  const shell = (command: string): Pick<Call, "name" | "input"> => ({ name: "Bash", input: { command } });
  const read = (): Call => {
    const { event, text } = pick(material.pages);
    const kept = 20 + Math.floor(random() * 200);
    const output = text.replaceAll(material.url, url).split("\n").slice(0, kept).join("\n");
    return { ...shell(`curl -s ${url}${event.path} | head -${kept}`), output, events: [event] };
  };
  const request = (): Call => {
    const { event, text } =
      random() < 0.1 ? material.refusal : { event: pick(material.requests), text: material.answer };
    const id = crypto.randomUUID();
    const command = `curl -s ${url}/api/2026-01/${event.method} -H "Authorization: Bearer $KEY" -d '{"id":"${id}"}'`;
    return { ...shell(command), output: text.replace(/[\da-f-]{36}/g, id), events: [event] };
  };
  const edit = (): Call => {
    const file_path = `/app/src/${word()}.js`;
    const content = lines(40, () => `const ${word()} = await ${word()}(${word()});`);
    return { name: "Write", input: { file_path, content }, output: `Wrote ${file_path}` };
  };
  const test = (failed: boolean): Call => ({
    ...{ ...shell("npm test"), failed, events: [pick(material.requests), pick(material.requests)] },
    output: `${lines(60, () => `ok - ${word()} ${word()} (${(random() * 90).toFixed(3)} ms)`)}\n# fail ${Number(failed)}`,
  });
  const calls = Array.from({ length: CALLS / 2 }, () => (random() < 0.6 ? read() : request()));
  for (let round = 0; round < CALLS / 10; round++)
    calls.push(edit(), edit(), test(round < FAILED_TESTS), edit(), test(false));
  return calls;
}

const asLines = (rows: readonly unknown[]): string => rows.map((row) => `${JSON.stringify(row)}\n`).join("");

function writeTrial(
  material: Material,
  log: string,
  arm: string,
  random: () => number,
  word: () => string,
): void {
  const port = 20_000 + Math.floor(random() * 40_000);
  const url = `http://127.0.0.1:${port}`;
  const [sessionId, integration] = [crypto.randomUUID(), crypto.randomUUID()];
  let now = 1_780_000_000_000 + Math.floor(random() * 1e9);
  const later = (most: number): number => {
    now += Math.ceil(random() * most);
    return now;
  };
  const events: LogEvent[] = [{ ...material.start, arm, url, ts: now }];
  const rows = callsOf(material, url, random, word).flatMap(
    ({ name, input, output, failed, events: logged }) => {
      const id = `toolu_${crypto.randomUUID()}`;
      const row = (type: string, message: object): object => ({
        ...{ type, sessionId, message },
        timestamp: new Date(later(5000)).toISOString(),
      });
      const use = row("assistant", {
        id: `msg_${id}`,
        content: [{ type: "tool_use", id, name, input }],
        usage: USAGE,
      });
      for (const event of logged ?? [])
        events.push({ ...event, ts: later(50), ...(event.integration !== undefined && { integration }) });
      const content = failed ? `Exit code 1\n${output}` : output;
      return [
        use,
        row("user", { content: [{ type: "tool_result", tool_use_id: id, content, is_error: failed }] }),
      ];
    },
  );
  const closing = {
    id: "msg_end",
    content: [{ type: "text", text: "Done." }],
    stop_reason: "end_turn",
    usage: USAGE,
  };
  rows.push({
    type: "assistant",
    sessionId,
    message: closing,
    timestamp: new Date(later(5000)).toISOString(),
  });
  const folder = log.replace(/\.log$/, ".trial");
  mkdirSync(join(folder, "transcript/1"), { recursive: true });
  writeFileSync(log, asLines(events));
  writeFileSync(join(folder, "transcript/1/session.jsonl"), asLines(rows));
  for (const name of [TRIAL_FILES.coverage, TRIAL_FILES.describedApi])
    copyFileSync(join(material.folder, name), join(folder, name));
  // A trial's copy of its docs holds the pages in the order in which its agent came to them.
  const copied = Bun.JSONL.parse(readFileSync(join(material.folder, TRIAL_FILES.docs))) as {
    pages: string[];
  }[];
  const firstRead = ({ pages }: { pages: string[] }): number =>
    events.findIndex(({ path }) => pages.includes(String(path).replace(/\.md$/, "")));
  const read = copied.filter((text) => firstRead(text) >= 0).sort((a, b) => firstRead(a) - firstRead(b));
  writeFileSync(join(folder, TRIAL_FILES.docs), asLines(read));
  const manifest = readManifest(material.folder);
  if (!manifest) throw new Error("The sandbox left no manifest");
  writeManifest(folder, { ...manifest, arm, port, localUrl: url, seed: sessionId, probeToken: integration });
}

/** Writes `attempts.jsonl` and its trials: two arms on Parts Desk's docs, each trial with its own calls, log and times. */
export async function writeTrials(cwd: string, count: number, baseline?: string): Promise<void> {
  const material = await gatherMaterial(cwd, baseline);
  const [random, word] = [seededRandom(), wordSource()];
  for (let at = 0; at < count; at++) {
    const [arm, attempt] = [at % 2 === 0 ? "baseline" : "candidate", 1 + Math.floor(at / 2)];
    const log = `trials/${arm}-${attempt}.log`;
    writeTrial(material, join(cwd, log), arm, random, word);
    const row = { task: "parts-desk", arm, attempt, status: random() < 0.6 ? "pass" : "fail", log };
    appendFileSync(join(cwd, "attempts.jsonl"), asLines([row]));
  }
}

if (import.meta.main) await writeTrials(process.cwd(), Number(process.argv[2]), process.argv[3]);
