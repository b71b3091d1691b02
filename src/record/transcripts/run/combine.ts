import { MOST_MESSAGES, type Transcript } from "../../formats/transcript.ts";
import { NO_COUNTS, sum, totalOf } from "../counts.ts";
import type { Reading } from "../reading.ts";
import { type Account, account } from "./account.ts";
import { byTime, orderedCalls } from "./calls.ts";
import { conversations } from "./conversations.ts";
import { sumOfCosts } from "./tally.ts";
import { timing } from "./timing.ts";

/** Of a conversation's rival accounts, the one that gives its tokens and the one that gives its calls. */
interface Choice<Kept> {
  forUsage: Account<Kept>;
  forCalls: Account<Kept>;
  costUsd: number | null;
}

/** `readings` come best first, and `files` in the order they were named. */
export function combine<Kept>(
  readings: readonly Reading<Kept>[],
  files: readonly string[],
): Transcript<Kept> {
  const held = new Set(readings.flatMap(({ holds }) => [...holds]));
  const all = conversations(readings).map((group) => choose(group, held));
  // Agents also save sessions that were opened and never used.
  const used = all.filter(({ forUsage, forCalls }) => forUsage.counts || forCalls.readings.some(isUsed));
  const choices = used.length > 0 ? used : all;
  const told = choices.map(({ forCalls }) => forCalls);
  const gaps = choices.flatMap(({ forUsage, forCalls }) => [
    ...forUsage.gaps,
    ...forCalls.gaps.filter(({ cutOff }) => cutOff),
  ]);
  const metered = choices.flatMap(({ forUsage }) => forUsage.counts ?? []);
  const unmetered = metered.length === 0 ? [] : choices.filter(({ forUsage }) => !forUsage.counts);
  const counts = sum(metered);
  const lowerBound = gaps.length + unmetered.length > 0;
  const turns = told.flatMap((each) => [...each.turns.values()]);
  const byTurn = totalOf(sum(turns.map((turn) => turn.counts)));
  const hiding = told.flatMap((each) => each.readings.filter(({ hidesCalls }) => hidesCalls));
  const about = new Map(readings.map((reading) => [reading.about.file, reading.about]));

  const warnings = [
    ...gaps.map(({ warning }) => warning),
    ...unmetered.map(
      ({ forUsage }) =>
        `${forUsage.readings[0]?.about.file} has no usage record, so tokens are a lower bound.`,
    ),
    ...told.flatMap((each) => each.readings.flatMap(notesOf)),
    ...hiding.map(({ about, hidesCalls }) => `${about.file}: ${hidesCalls}`),
    ...orphanWarnings(readings),
    ...separateSessionsWarning(told),
  ];
  return {
    files: files.flatMap((file) => about.get(file) ?? []),
    tokens: metered.length === 0 ? null : { ...counts, total: totalOf(counts), lowerBound },
    costUsd: choices.length === 0 ? null : sumOfCosts(choices),
    ...timing(told.flatMap((each) => each.readings)),
    cutOff: gaps.some(({ cutOff }) => cutOff),
    calls: orderedCalls(told, files),
    callsKnown: hiding.length === 0,
    spentExact:
      turns.length > 0 && !lowerBound && byTurn === totalOf(counts) && !turns.some(({ early }) => early),
    lastMessages: lastMessages(told, files),
    warnings: [...new Set(warnings)],
  };
}

function choose<Kept>(group: readonly Reading<Kept>[], held: ReadonlySet<string>): Choice<Kept> {
  const accounts = [...Map.groupBy(group, ({ ledger }) => ledger).values()].map((each) =>
    account(each, held),
  );
  const most = (measure: (each: Account<Kept>) => number): Account<Kept> =>
    accounts.reduce((best, each) => (measure(each) > measure(best) ? each : best));
  const tokensOf = ({ counts }: Account<Kept>): number => totalOf(counts ?? NO_COUNTS);
  const forUsage = most(tokensOf);
  const priced = accounts.find((each) => each.costUsd !== null && tokensOf(each) === tokensOf(forUsage));
  // Fewer calls with their results tell more than many without.
  const tells = ({ calls, readings }: Account<Kept>): number =>
    readings.some(({ hidesCalls }) => hidesCalls) ? calls.length / (calls.length + 1) : calls.length;
  return { forUsage, forCalls: most(tells), costUsd: priced?.costUsd ?? null };
}

/** The files of one conversation may repeat one another. Two conversations, such as two rounds, each have their own. */
function lastMessages(accounts: readonly Account<unknown>[], files: readonly string[]): string[] {
  const position = new Map(files.map((file, index) => [file, index]));
  const placeOf = ({ about }: Reading): number => position.get(about.file) ?? 0;
  const main = accounts
    .flatMap(({ readings }) => {
      const said = new Set<string>();
      return readings.flatMap((reading) => (reading.isSubagent ? [] : { reading, said }));
    })
    .sort((a, b) => placeOf(a.reading) - placeOf(b.reading));
  return byTime(main, ({ reading }) => reading.endedAt)
    .flatMap(({ reading, said }) =>
      reading.messages.all().filter((text) => !said.has(text) && said.add(text)),
    )
    .slice(-MOST_MESSAGES);
}

function isUsed({ prompts, calls, activity, gaps }: Reading): boolean {
  return prompts !== null || calls.entries.size + activity.length + gaps.length > 0;
}

function notesOf({ about, notes }: Reading): string[] {
  return [...notes].map((note) => `${about.file}: ${note}`);
}

function orphanWarnings(readings: readonly Reading[]): string[] {
  const parents = new Set(readings.map(({ ledger, session }) => `${ledger} ${session}`));
  return readings
    .filter(({ ledger, parent }) => parent !== null && !parents.has(`${ledger} ${parent}`))
    .map(
      ({ about, parent }) =>
        `${about.file} descends from session ${parent}, whose file was not given. Its figures include whatever it inherited.`,
    );
}

function separateSessionsWarning(accounts: readonly Account<unknown>[]): string[] {
  const firsts = accounts.flatMap(
    ({ readings }) => readings.find(({ isSubagent }) => !isSubagent)?.about.file ?? [],
  );
  if (firsts.length < 2) return [];
  const names = `${firsts.slice(0, 3).join(", ")}${firsts.length > 3 ? " and more" : ""}`;
  return [
    `${firsts.length} separate sessions were added up as one run: ${names}. If one is a fork of another, give the files that the agent saved, or the shared part counts twice.`,
  ];
}
