// An agent that acts only on what it reads. All it is given is the prompt. It follows links from the URL there, works out
// each request from the pages that it was sent, and writes an app that makes those requests.
// Like many a real one it leaves the API reference unread.
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { requestsFrom } from "./understand.mjs";

const start = new URL(/https?:\/\/[\w.:-]*\w/.exec(readFileSync(0, "utf8"))[0]);

// What it prints is Claude Code's stream-json, so that the trial has a transcript.
const print = (row) => console.log(JSON.stringify({ ...row, session_id: "reader" }));
let turns = 0;
async function tool(name, input, act) {
  const id = `call_${++turns}`;
  const content = [{ type: "tool_use", id, name, input }];
  print({ type: "assistant", message: { id, role: "assistant", model: "scripted", content } });
  const output = await act();
  print({
    type: "user",
    message: { role: "user", content: [{ type: "tool_result", tool_use_id: id, content: output }] },
  });
  return output;
}

print({ type: "system", subtype: "init", model: "scripted", tools: ["Bash", "Write"] });
const pages = [];
const addresses = new Set([start.href]);
for (const address of addresses) {
  const html = await tool("Bash", { command: `curl -sL ${address}` }, async () =>
    (await fetch(address)).text(),
  );
  pages.push(html);
  for (const [, href] of html.matchAll(/<a href="([^"#]+)/g)) {
    const link = new URL(href, address);
    if (link.origin === start.origin && !/reference/.test(href)) addresses.add(link.href);
  }
}

const content = JSON.stringify(requestsFrom(pages), null, 2);
await tool("Write", { file_path: "requests.json", content }, () => {
  cpSync(new URL("app", import.meta.url), ".", { recursive: true });
  writeFileSync("requests.json", content);
  return "File written";
});
print({ type: "result", subtype: "success", is_error: false, result: "RESULT: done" });
