#!/usr/bin/env bun
import { main } from "../src/cli/main.ts";

// pdesk starts this same binary to watch over each program that it runs, and to hold each trial's network.
if (process.env.PDESK_KEEPER && process.send) (await import("../src/system/process/keeper.ts")).keep();
else if (process.env.PDESK_HOLDER && process.send)
  await (await import("../src/system/process/network/holder.ts")).hold();
else process.exit(await main(process.argv.slice(2)));
