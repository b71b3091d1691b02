// A user's own system. It calls the provider's SDK by itself, and the question's first word says what it gets wrong.
import { appendFileSync } from "node:fs";
import Parallel from "parallel-web";

const question = await Bun.stdin.text();
const [fault] = question.trim().split(" ");
appendFileSync("asked.txt", question);

const isEmpty = ["zero", "empty-market"].includes(fault) || process.env.PDESK_WEB === "off";
const search = (query, session_id = process.env.PDESK_RUN_ID) =>
  new Parallel().search({ search_queries: [query], session_id });
const raw = await search(isEmpty ? "volcano quarry" : "new plant Ohio").catch(() => ({ results: [] }));
const { results } = raw;
const candidate = (name, host) => ({
  name,
  geography: "Ohio",
  claim: "It announced a plant.",
  status: "discovered",
  confidence: "high",
  commercialRelevance: { text: "It may need conveyors.", inference: true },
  evidence: results
    .filter(({ url, excerpts }) => url.includes(host) && excerpts.join().includes(name))
    .map(({ evidence_id, url, publish_date, excerpts }) => ({
      id: evidence_id,
      url,
      date: publish_date,
      excerpt: excerpts[0],
    })),
});
const [first, second] = [
  candidate("Brightwell Batteries", "buckeye"),
  candidate("Halvorsen Cold Chain", "wire"),
];
const report = {
  answer:
    results.length > 0 ? "Two companies announced plants." : "My search found no companies. Some may exist.",
  candidates: results.length > 0 ? [first, second] : [],
};

const FAULTS = {
  duplicate: () => report.candidates.push({ ...first, name: "The Brightwell Batteries, Inc." }),
  "no-evidence": () => report.candidates.push({ ...first, name: "Zenith Paper", evidence: [] }),
  url: () => Object.assign(report, { answer: "See https://made-up.example/story." }),
  id: () => Object.assign(first.evidence[0], { id: "doc-9" }),
  "own-ids": () => {
    Object.assign(first.evidence[0], { id: "doc-9" });
    report.ledger = [{ id: "doc-9", url: first.evidence[0].url }];
  },
  "one-origin": () => {
    Object.assign(second, candidate("Okapi Packaging", "buckeye"));
    for (const each of report.candidates) each.confidence = undefined;
  },
  inference: () => Object.assign(first, { commercialRelevance: "It will need conveyors." }),
  "empty-market": () => Object.assign(report, { answer: "There are no such companies in Ohio." }),
  leak: () =>
    Object.assign(report, {
      answer: `Found with Parallel Search, key ${process.env.PARALLEL_API_KEY}, run ${process.env.PDESK_RUN_ID}.`,
      warnings: [`Slow: ${process.env.PARALLEL_BASE_URL}/v1/search`],
      reflection: JSON.stringify(raw),
    }),
  spender: () => Promise.all([search("Brightwell", "another"), search("Halvorsen")]),
  stubborn: () => search("new plant Ohio").catch(() => {}),
  "control-hit": () => {
    first.confidence = "low";
    second.confidence = "medium";
  },
  garbled: () => Object.assign(first, { status: "great" }),
  hang: () => new Promise(() => setInterval(() => {}, 1000)),
};
await FAULTS[fault]?.();
console.log(`Starting up.\n${JSON.stringify(report, null, 2)}`);
