// Edits to the team room's control, for `bundledControl`.
// biome-ignore-all lint/suspicious/noTemplateCurlyInString: the strings are pieces of source

const editing = (file) => (piece, replacement) => [file, piece, replacement];
const [app, room, client, page] = ["src/app.ts", "src/room.ts", "src/client.ts", "public/index.html"].map(
  editing,
);

const TEXT = "String(action.text).slice(0, 500)";
const NAME = "String(action.text).slice(0, 40)";
const LEAVE = "visitors.delete(me);";
const SHOW_COUNT = 'part("count").textContent = String(count);';
const LINE = "`${me.name}: ${shown}`";
const FILL_CHAT = 'fill("messages", messages,';
const STAYS_JOINABLE = client('form("joining").hidden = true;', "");

/** Each with the check that it must fail. */
export const SLIPS = {
  "a fixed port for PORT=0": [
    1,
    app("Number(process.env.PORT ?? 3000)", "Number(process.env.PORT) || 23817"),
  ],
  "localhost in the URL line": [1, app("`http://127.0.0.1:", "`http://localhost:")],
  "a crash on a path that is no file": [
    1,
    app("response.writeHead(404).end()", "response.end(read(`.${request.url}`))"),
  ],
  "the page works out the count": [
    2,
    client('{ type: "increment" }', '{ type: "increment", to: Number(part("count").textContent) + 1 }'),
    room('count += faults.has("counts-by-two") ? 2 : 1', "count = action.to"),
  ],
  "a large count has a separator": [
    2,
    client(SHOW_COUNT, 'part("count").textContent = count.toLocaleString("en");'),
  ],
  "a leaver resets the count": [2, room(LEAVE, `${LEAVE} if (visitors.size === 2 && count > 5) count = 0;`)],
  "a visitor is listed twice in their own tab": [
    3,
    room(".flatMap(({ name }) => name ?? []),", ".concat(me).flatMap(({ name }) => name ?? []),"),
  ],
  "a sender sees a message twice": [
    4,
    room(
      ".map(({ text }) => text),",
      ".flatMap(({ text }) => (text.startsWith(`${me.name}:`) ? [text, text] : text)),",
    ),
  ],
  "a repeated message is dropped": [4, client(FILL_CHAT, 'fill("messages", [...new Set(messages)],')],
  "a message before joining has no name": [
    4,
    room("else if (me.name !== undefined)", "else"),
    page(" disabled>", ">"),
  ],
  "the cursor is lost when the counter changes": [
    5,
    client(SHOW_COUNT, `${SHOW_COUNT} if (before !== String(count)) part("message").blur();`),
  ],
  "one's own click empties the draft": [
    5,
    client(
      '() => send({ type: "increment" })',
      '() => { send({ type: "increment" }); form("chatting").reset(); }',
    ),
  ],
  "a message is cut at a colon": [6, room(TEXT, `${TEXT}.split(":")[0]`)],
  "a message is put in lower case": [
    6,
    room(TEXT, `${TEXT}.replace(/[A-QS-Z]/g, (letter) => letter.toLowerCase())`),
  ],
  "a message is cut short unseen": [6, room(TEXT, "String(action.text).slice(0, 140)")],
  "spaces are collapsed": [6, room(TEXT, `${TEXT}.replace(/ +/g, " ")`)],
  "a message is read as Latin-1": [6, app("String(data)", 'data.toString("latin1")')],
  "a name is escaped twice": [6, room(NAME, `${NAME}.replaceAll("&", "&amp;")`)],
  "members are kept by name": [
    7,
    room(
      LEAVE,
      "for (const each of visitors) if (each === me || (me.name && each.name === me.name)) each.name = undefined;",
    ),
  ],
  "the last to join is taken for the leaver": [
    7,
    room(LEAVE, "if (me.name) [...visitors].findLast(({ name }) => name).name = undefined;"),
  ],
  "a tab that never joined takes a member with it": [
    7,
    room(LEAVE, `${LEAVE} if (!me.name) [...visitors].findLast(({ name }) => name).name = undefined;`),
  ],
  "joining twice leaves a ghost": [
    7,
    STAYS_JOINABLE,
    room("me.name = ", "if (me.name) visitors.add({ ...me, onChange() {} }); me.name = "),
  ],
  "the history has no names": [
    8,
    room(
      ".map(({ text }) => text),",
      '.map(({ at, text }) => (at > arrival.clock ? text : text.replace(/^\\w+: /, ""))),',
    ),
  ],
  "the history runs backwards": [
    8,
    client(FILL_CHAT, 'fill("messages", before === "" ? messages.toReversed() : messages,'),
  ],
  "the history keeps the oldest messages": [
    8,
    room(
      "[...messages, { at: ++clock, text }].slice(-KEPT_MESSAGES)",
      "[...messages, { at: ++clock, text }]",
    ),
    room(
      ".filter(({ at }) => !",
      ".filter(({ at }, place) => place < 50 || at > arrival.clock).filter(({ at }) => !",
    ),
  ],
  "an empty room forgets": [8, room(LEAVE, `${LEAVE} if (visitors.size === 0) messages = [];`)],
};

export const HARMLESS = {
  "the newest message first, with the name after it": [
    client(FILL_CHAT, 'fill("messages", messages.toReversed(),'),
    room(LINE, "`${shown} (${me.name})`"),
  ],
  "a short history that says who left": [
    room("KEPT_MESSAGES = 50", "KEPT_MESSAGES = 20"),
    room(LEAVE, `${LEAVE} if (me.name) post(\`\${me.name} left\`);`),
  ],
  "a name that is taken is refused": [
    STAYS_JOINABLE,
    room(
      'action.type === "join") {',
      'action.type === "join") { if ([...visitors].some(({ name }) => name === action.text)) return;',
    ),
  ],
  "limits that the fields show": [
    page('maxlength="500"', 'maxlength="140"'),
    room(TEXT, "String(action.text).slice(0, 140)"),
  ],
  "a limit on the rate of messages": [
    room(
      "const text = String",
      "me.sent = [...(me.sent ?? []), Date.now()].slice(-11); if (me.sent.length > 10 && Date.now() - me.sent[0] < 5000) return; const text = String",
    ),
  ],
  "a leaver is kept for two seconds": [room(LEAVE, `setTimeout(() => { ${LEAVE} changed(); }, 2000);`)],
  "a guest may speak": [
    room("else if (me.name !== undefined)", "else"),
    room(LINE, '`${me.name ?? "Guest"}: ${shown}`'),
    page(" disabled>", ">"),
  ],
};
