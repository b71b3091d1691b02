import { type JsonSchema, toJsonSchema } from "@valibot/to-json-schema";
import { Brief, MarketReport, WarehouseRow } from "./market/format.ts";
import { QuestionsFile } from "./questions-format.ts";

const PUBLISHED = { questions: QuestionsFile, report: MarketReport, warehouse: WarehouseRow, brief: Brief };

export function liveJsonSchema(name: keyof typeof PUBLISHED): JsonSchema {
  return toJsonSchema(PUBLISHED[name], { target: "draft-07", typeMode: "input" });
}
