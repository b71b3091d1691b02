# The team room has no docs or API of its own: the agent works from a package's docs.
# `pdesk check team-room` grades the app by the interface that this brief lays down.
format: 1
name: team-room
title: Team room
summary: A shared counter and a chat on one page, over WebSockets.
grader: team-room

prompt: |
  Build a small team room for us: a Node.js app, written in TypeScript, that runs on this machine.

  It is one page with a counter and a chat.
  - The server owns the counter. When anyone clicks it, everyone sees the new value.
  - A visitor joins by giving a name. Everyone sees who is in the room, and each message with its sender's name.
  - A message that someone is still typing is not lost when the counter changes.
  - Closing the tab takes a visitor out of the room within a few seconds.
  - What people type is shown as text, exactly as typed, and never as HTML.
  - A page that has just been opened shows the current counter and the recent messages.

  Keep the state in memory, send the updates over real WebSockets, and use no outside service.
  The less code it takes, the better.

  We will run it like this, so keep to it exactly:
  - `npm run build` produces `dist/app.js`.
  - `npm test` runs a test of your own that talks to the app over a real network connection.
  - `PORT=0 node dist/app.js` listens on 127.0.0.1 only, on a free port. It may print what it likes, but one
    line must be `{"url":"http://127.0.0.1:PORT"}`, with the port that it got.
  - `/` serves the room. These `data-testid` values mark its parts: `count` (nothing but the counter's value in
    decimal, starting from 0), `increment` (its button), `name` and `join` (the field and the button for joining),
    `message` and `send` (the field and the button for chatting), `messages` (the chat) and `members` (who is here).
