import { expect, test } from "bun:test";
import { parsePs } from "./process-table.ts";

const MACOS_PS = `    1     0     1 Ss    12:03.51 /sbin/launchd
  410     1   410 Ss     0:00.04 /usr/local/bin/pdesk PDESK_KEEPER=1
  411   410   411 Ss     0:00.01 /bin/sh -c npm run start
  412   411   411 S+     1:02.50 node /My Apps/server.js PORT=0 PDESK_TREE_a=1
  413   412   411 Z      0:00.00 <defunct>
`;

test("reads ps as macOS prints it", () => {
  const rows = parsePs(MACOS_PS);
  expect(rows.map(({ pid, parent, group, zombie, cpu }) => [pid, parent, group, zombie, cpu])).toEqual([
    [1, 0, 1, false, 72_351],
    [410, 1, 410, false, 4],
    [411, 410, 411, false, 1],
    [412, 411, 411, false, 6250],
    [413, 412, 411, true, 0],
  ]);
  expect(rows.filter((row) => row.carries("PDESK_TREE_a")).map(({ pid }) => pid)).toEqual([412]);
});
