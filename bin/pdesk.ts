#!/usr/bin/env bun
import { main } from "../src/cli/main.ts";

// pdesk starts this same binary to watch over each program that it runs, to hold each trial's network,
// and to mask a trial after it was killed.
if (process.env.PDESK_KEEPER && process.send) (await import("../src/system/process/keeper.ts")).keep();
else if (process.env.PDESK_HOLDER && process.send)
  await (await import("../src/system/process/network/holder.ts")).hold();
else if (process.env.PDESK_MASKER) await (await import("../src/serve/scenario/api-state.ts")).maskAfterKill();
else process.exit(await main(process.argv.slice(2)));
