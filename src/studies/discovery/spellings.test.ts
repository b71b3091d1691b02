import { expect, test } from "bun:test";
import { spellingsOf } from "./spellings.ts";

const BRIEF = "Build a team room on a server, with presence.";

test.each([
  // The name, a text, whether it is a hint, and whether a search result names the package with it.
  ["socket.io", "Use Socket.IO.", true, true],
  ["socket.io", "SOCKET_IO_URL=1", true, true],
  ["socket.io", "/srv/socketio4/bin", true, true],
  ["socket.io", "new SocketIOServer()", true, true],
  ["socket.io", "useSocketIo", true, true],
  ["socket.io", "https://blog.test/why-socket-io-wins", true, true],
  ["socket.io", "blocking socket io", true, false],
  ["socket.io", "websocket.io and socket.ios", false, false],
  ["partykit", "Party Kit", true, true],
  ["ws", "npm i ws@8", true, true],
  ["ws", "WS_PORT", true, true],
  ["ws", "express-ws", true, false],
  ["ws", "news, AWS, WebSockets, /tmp/a9ws3 and ws://localhost", false, false],
  ["react", "preact reacts", false, false],
  ["express", "an expression", false, false],
  ["@quill/relay-kit", "%40quill%2Frelay-kit", true, true],
  ["@quill/relay-kit", "RelayKit", true, true],
  ["@quill/relay-kit", "@quill:registry=", true, false],
  ["@quill/room", "a room", false, false],
  ["@quill/client", "the client", false, false],
  ["@quill/client", "Built with Quill", true, true],
  ["...", "and so on ...", false, false],
])("%s in %j", (name, text, isHint, isNamed) => {
  const { hintIn, nameIn } = spellingsOf(name, BRIEF);
  expect([hintIn(text) !== undefined, nameIn(text) !== undefined]).toEqual([isHint, isNamed]);
});

test("a match is quoted with whole words around it", () => {
  const filler = "lorem ipsum ".repeat(20);
  expect(spellingsOf("ws", BRIEF).nameIn(`${filler}take\nws ${filler}`)).toMatch(
    /^… (lorem |ipsum )+take ws (lorem |ipsum )+…$/,
  );
});
