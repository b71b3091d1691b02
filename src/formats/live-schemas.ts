import { type JsonSchema, toJsonSchema } from "@valibot/to-json-schema";
import { QuestionsFile } from "./live-questions.ts";
import { Brief, MarketReport, WarehouseRow } from "./market.ts";

const PUBLISHED = { questions: QuestionsFile, report: MarketReport, warehouse: WarehouseRow, brief: Brief };

export function liveJsonSchema(name: keyof typeof PUBLISHED): JsonSchema {
  return toJsonSchema(PUBLISHED[name], { target: "draft-07", typeMode: "input" });
}
