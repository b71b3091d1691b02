import { failure, shownValue } from "./not-passed.ts";
import { timesIn, type Visitor } from "./room.ts";

/** What a value that is missing, or is no text, turns into. */
const NO_VALUE = /\b(undefined|null|NaN)\b|\[object \w+\]/;

export interface Said {
  /** A word that is in this message, and in no other but a repeat of it. */
  word: string;
  by: Visitor;
}

/** Each message shows once for each time that it was sent, in the order of sending or its reverse, beside its sender's name. */
export async function mustShowChat(
  tab: Visitor,
  said: readonly Said[],
  names: readonly string[],
): Promise<void> {
  if (await tab.comesTo("messages", (text) => faultInChat(text, said, names) === undefined)) return;
  const text = await tab.read("messages");
  const fault = faultInChat(text ?? "", said, names) ?? "kept changing";
  throw failure(`In ${tab.label}, \`messages\` ${fault}. It was ${shownValue(text)}.`, tab.page);
}

function faultInChat(text: string, said: readonly Said[], names: readonly string[]): string | undefined {
  const words = new Set(said.map(({ word }) => word));
  for (const word of words) {
    const [sent, shown] = [said.filter((each) => each.word === word).length, timesIn(text, word)];
    if (shown !== sent)
      return `should show "${word}" ${sent === 1 ? "once" : `${sent} times`}, and has ${shown}`;
  }
  const pattern = new RegExp([...words, ...names].map(RegExp.escape).join("|"), "gi");
  const seen = Array.from(text.matchAll(pattern), ([found]) => found.toLowerCase());
  // A chat may grow at either end, put the name on either side, and give it once for several messages in a row.
  const readings = [seen, seen.toReversed()].map((tokens) => {
    let name = "";
    return tokens.flatMap((token) => {
      if (words.has(token)) return { word: token, name };
      name = token;
      return [];
    });
  });
  const sent = said.map(({ word }) => word).join();
  if (!readings.some((reading) => reading.map(({ word }) => word).join() === sent))
    return "has the messages in another order than they were sent in";
  const senders = new Map(said.map(({ word, by }) => [word, by.name.toLowerCase()]));
  return readings.some((reading) => reading.every(({ word, name }) => senders.get(word) === name))
    ? undefined
    : "does not have each message beside its own sender's name";
}

/** Which end the chat grows at, by two of its messages. */
export async function newestFirst(tab: Visitor, older: string, newer: string): Promise<boolean> {
  const text = (await tab.read("messages")) ?? "";
  return text.indexOf(newer) < text.indexOf(older);
}

export async function mustHoldNoPlaceholder(tab: Visitor, id: "messages" | "members"): Promise<void> {
  const text = await tab.read(id);
  const [found] = NO_VALUE.exec(text ?? "") ?? [];
  if (found)
    throw failure(
      `In ${tab.label}, \`${id}\` shows "${found}", which nobody typed. It was ${shownValue(text)}.`,
      tab.page,
    );
}
