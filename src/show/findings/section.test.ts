import { expect, test } from "bun:test";
import { mergeFindings } from "../../findings/merge.ts";
import { findingsSection } from "./section.ts";
import { wordedFinding } from "./worded.ts";

const finding = (source, evidence, alsoOn = []) => ({
  ...{ id: source, page: "/docs", alsoOn, source, line: 1, quote: "a line" },
  ...{ kind: "wrong", status: "confirmed", wrong: null, instead: null, evidence: [evidence] },
});
const lacked = (source, name) =>
  finding(source, { by: "spec", code: "unknown", operation: `GET /${source}`, part: "query", name });
const listed = (findings) => findingsSection(mergeFindings(findings).map(wordedFinding), "None");
const places = ({ items }) => items.map(([first]) => first.split(" ")[1]);

test("a wrong call comes before a broken link that many pages show", () => {
  const link = finding("footer", { by: "link", code: "no_file", target: "terms.md" }, ["/a", "/b"]);
  expect(places(listed([link, lacked("orders", "expand")]))).toEqual(["orders:1", "footer:1"]);
});

test("one gap in the OpenAPI file is one entry, and hides no other", () => {
  const gap = Array.from({ length: 60 }, (_, at) => lacked(`p${at}`, "expand"));
  const section = listed([...gap, lacked("a", "sort"), lacked("b", "sort")]);
  expect(places(section)).toEqual(["p0:1", "a:1", "b:1"]);
  expect(section.items[0].at(-1)).toStartWith("59 more like it: p1:1, p2:1");
  expect(section.notes).toEqual([]);
});
