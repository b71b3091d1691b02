import { afterAll } from "bun:test";
import { cleanUp } from "./pdesk.ts";

afterAll(cleanUp);
