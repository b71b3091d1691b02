import { expect, test } from "bun:test";
import { join } from "node:path";
import Ajv from "ajv";
import { liveJsonSchema } from "../src/studies/live/format.ts";
import { HEADINGS, readWarehouse } from "../src/studies/live/market/warehouse.ts";
import { loadQuestions } from "../src/studies/live/questions.ts";
import { parseUseful, parseUsefulness } from "../src/studies/live/scores.ts";
import { folder, PROJECT } from "./support/pdesk.ts";

const load = (yaml) => loadQuestions(join(folder({ "q.yaml": yaml, "w.csv": "Company\n" }), "q.yaml"), {});
const listing = (...lines) =>
  `warehouse: w.csv\nquestions:\n${lines.map((line) => `  - {${line}}\n`).join("")}`;
const [LIFT, CONTROL] = ["ask: A, lift: true", "ask: Z, control: true"];

test("the starter has five questions, one of them for lift, then the control", () => {
  const { questions, targets, warehouse } = loadQuestions("starter", {});
  expect(questions.map(({ control }) => control)).toEqual([false, false, false, false, false, true]);
  expect(targets).toEqual({ useful: 4, precision: 0.5, usefulness: 6, providerCalls: 2 });
  expect(warehouse.records).toHaveLength(5);
});

test.each([
  [listing(CONTROL, LIFT), "line 3: questions[0].control is not on the last question"],
  [listing(LIFT, "ask: B"), "has no control"],
  [listing("ask: A", CONTROL), "has 0 questions with `lift: true`"],
  [listing("ask: A", `${CONTROL}, lift: true`), "is on the control"],
  [listing(LIFT, "ask: ' a'", CONTROL), "questions[1].ask repeats"],
  [listing(`${LIFT}, id: ../x`, CONTROL), "is not up to 40 letters"],
  [listing(LIFT, "ask: Use Parallel Search", CONTROL), "holds a provider name"],
  [`${listing(LIFT, CONTROL)}targets: {duplicates: 1}`, "line 5: targets.duplicates is not a known key"],
  [listing(LIFT, CONTROL).replace("warehouse: w.csv", ""), "warehouse is missing"],
])("a file that breaks the runbook is refused: %#", (yaml, words) => {
  expect(() => load(yaml)).toThrow(words);
});

test("with the web off no lift is needed, and a short list is warned of", () => {
  expect(load(`${listing("id: 1, ask: A", CONTROL)}web: off`)).toMatchObject({
    web: false,
    questions: [{ id: "1" }, { id: "q2" }],
    warnings: [{ code: "question_count", usual: 6, questions: 2 }],
  });
});

test("the published schemas take the starter", async () => {
  const isValid = new Ajv({ strict: false }).compile(liveJsonSchema("questions"));
  const starter = Bun.YAML.parse(await Bun.file(join(PROJECT, "eval-data/live/questions.yaml")).text());
  expect([isValid(starter), isValid({ ...starter, gates: 1 })]).toEqual([true, false]);
  for (const [column, headings] of Object.entries(HEADINGS))
    for (const heading of headings)
      expect(`${column} ${liveJsonSchema("warehouse").properties[column].description}`).toContain(heading);
});

test("scores are read as people type them", () => {
  expect(["7", " 7/10", "7,5"].map(parseUsefulness)).toEqual([7, 7, 7.5]);
  expect(["3, 1", "1 3 3", "2 - 3", "ALL", "none"].map((text) => parseUseful(text, 3))).toEqual([
    [1, 3],
    [1, 3],
    [2, 3],
    [1, 2, 3],
    [],
  ]);
  for (const text of ["", "0", "11", "1e1"]) expect(() => parseUsefulness(text)).toThrow("is not a score");
  for (const text of ["", "4", "3-1", "first"]) expect(() => parseUseful(text, 3)).toThrow("does not pick");
});

test.each([
  'Company,Website,City,Notes,Date\nAcme,acme.example,Lima,"New plant, phase 2",2026-03-14\n',
  "My accounts;;\n\nACCOUNT NAME;Web site;city;NOTES;Last Updated\n;;;;\nAcme;https://www.acme.example/;Lima;New plant, phase 2;14.03.2026\n",
  "sep=\t\nDate\tNotes\tCity\tDomain\tOrganisation\n3/14/26 9:00\tNew plant, phase 2\tLima\tacme.example\t Acme \n",
  'Company,Website,City,Notes,Date,\nAcme,acme.example,Lima,"New plant,\nphase 2","Mar 14, 2026",\n',
])("a warehouse is read however it was saved: %#", (text) => {
  expect(readWarehouse(text, "w.csv").records).toEqual([
    {
      id: "row_1",
      company: { name: "Acme", domain: "acme.example", geography: "Lima" },
      url: null,
      title: "Acme",
      date: "2026-03-14",
      excerpts: ["New plant, phase 2"],
    },
  ]);
});

test.each([
  ["Company,Date\nAcme,03/04/2026\n", 'line 2: "03/04/2026" could have the day or the month first'],
  ["Company,Date\nAcme,2026-02-30\n", "is not a date"],
  ["Id,Company\n1,Acme\n1,Bolt\n", "also that of line 2"],
  ["Company,City\nAcme, Inc.,Lima\n", "more cells than the header"],
  ['Company\n"Acme\nBolt\n', "a quote is opened"],
  ["Who,Where\nAcme,Lima\n", "no row heads a column of companies"],
])("a warehouse that could be misread is refused: %#", (text, words) => {
  expect(() => readWarehouse(text, "w.csv")).toThrow(words);
});
