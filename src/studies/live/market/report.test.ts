import { expect, test } from "bun:test";
import { assembleReport } from "./report.ts";
import { sourcesOf } from "./sources.ts";

test("a made-up link or id is taken out, and a real one that begins like it is left whole", () => {
  const url = "https://acme.example/news/plant";
  const page = { id: "ev_12ab34cd", url, domain: "acme.example", title: null, date: null, excerpts: [] };
  const answer = `See https://acme.example/news (ev_12ab) and ${url} (${page.id}).`;
  const sources = sourcesOf([page], { records: [], warnings: [] });
  const { report, invented } = assembleReport({ answer, candidates: [] }, sources, undefined, undefined);
  expect(report.answer).toBe(`See [not in the ledger] ([not in the ledger]) and ${url} (${page.id}).`);
  expect(invented).toEqual({ evidenceIds: ["ev_12ab"], urls: ["https://acme.example/news"], candidates: [] });
});
