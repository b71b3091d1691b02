import { toJsonSchema } from "@valibot/to-json-schema";
import * as v from "valibot";
import { SIGNATURE_HEADER } from "../../serve/webhooks/envelope.ts";
import type { JsonObject } from "../../system/json.ts";
import { API_VERSION, INTEGRATION_HEADER } from "./credentials.ts";
import { type ErrorType, EVENT_TYPES, type Method, pathOf, STATUS_OF } from "./method.ts";
import { METHODS } from "./methods/table.ts";
import { ErrorBody, Invoice, Job, Offer, Part, Procurement, Time, Vehicle } from "./schemas.ts";

const NAMED: Record<string, v.GenericSchema> = {
  Vehicle,
  Part,
  Job,
  Offer,
  Procurement,
  Invoice,
  Error: ErrorBody,
};
const NAME_OF = new Map<unknown, string>(Object.entries(NAMED).map(([name, schema]) => [schema, name]));
const INTRODUCTION = [
  "Every method is a POST with a JSON body; an empty body counts as `{}`.",
  "[Authentication](/docs/authentication) explains the two headers and the scopes,",
  "[Errors](/docs/errors) the answers that any method can give,",
  "and [Webhooks](/docs/webhooks) how to verify a delivery.",
].join(" ");

export function openApiDocument(): JsonObject {
  return {
    openapi: "3.1.0",
    info: { title: "Parts Desk sandbox API", version: API_VERSION, description: INTRODUCTION },
    servers: [{ url: "/" }],
    security: [{ apiKey: [], integrationId: [] }],
    paths: Object.fromEntries(METHODS.map((method) => [pathOf(method), { post: operationOf(method) }])),
    webhooks: Object.fromEntries(
      Object.entries(EVENT_TYPES).map(([type, description]) => [
        type,
        { post: webhookOf(type, description) },
      ]),
    ),
    components: {
      schemas: Object.fromEntries(
        Object.entries(NAMED).map(([name, schema]) => [name, jsonSchema(schema, schema)]),
      ),
      securitySchemes: {
        apiKey: { type: "http", scheme: "bearer" },
        integrationId: { type: "apiKey", in: "header", name: INTEGRATION_HEADER },
      },
    },
  };
}

/** Named schemas become references, except the one being `defined`. */
function jsonSchema(schema: v.GenericSchema, defined?: v.GenericSchema): JsonObject {
  const { $schema: _dialect, ...converted } = toJsonSchema(schema, {
    target: "draft-2020-12",
    overrideSchema({ valibotSchema }) {
      const name = valibotSchema === defined ? undefined : NAME_OF.get(valibotSchema);
      return name ? { $ref: `#/components/schemas/${name}` } : undefined;
    },
  });
  return converted;
}

function json(schema: v.GenericSchema, example?: unknown): JsonObject {
  return { "application/json": { schema: jsonSchema(schema), example } };
}

function operationOf(method: Method): JsonObject {
  const { name, scope, description, extension, bareErrors, input, output, example } = method;
  const takesFields = Object.keys(example as object).length > 0;
  const notes = [
    extension && "**Sandbox extension.**",
    description,
    scope !== "none" && `Scope: ${scope === "any" ? "repairer or supplier" : scope}.`,
    bareErrors && "Its errors are bare JSON strings, not objects.",
  ];
  return {
    operationId: name,
    summary: name,
    description: notes.filter(Boolean).join(" "),
    "x-sandbox-extension": extension,
    security: scope === "none" ? [] : undefined,
    requestBody: { required: takesFields, content: json(input, takesFields ? example : undefined) },
    responses: { 200: { description: "", content: json(output) }, ...errorResponses(method) },
  };
}

function errorResponses({ scope, errors, bareErrors }: Method): JsonObject {
  const all: Method["errors"] = {
    bad_request: "",
    ...(scope === "none" ? {} : { unauthorized: "" }),
    ...(scope === "repairer" || scope === "supplier" ? { forbidden: "" } : {}),
    payload_too_large: "",
    ...errors,
  };
  const byStatus = Map.groupBy(Object.entries(all), ([type]) => STATUS_OF[type as ErrorType]);
  const responses = [...byStatus].map(([status, entries]) => {
    const description = entries.map(([type, when]) => `\`${type}\`${when && `: ${when}`}`).join(" ");
    return [status, { description, content: json(bareErrors ? v.string() : ErrorBody) }];
  });
  return Object.fromEntries(responses);
}

function webhookOf(type: string, description: string): JsonObject {
  const envelope = v.object({
    message_id: v.string(),
    event_type: v.literal(type),
    timestamp: Time,
    event_timestamp: Time,
    api_version: v.string(),
    integration_id: v.string(),
    organization_id: v.string(),
    payload: type.includes(".job.") ? Job : Procurement,
  });
  const signature = {
    name: SIGNATURE_HEADER,
    in: "header",
    required: true,
    schema: { type: "string" },
    description: "Base64 of HMAC-SHA256 over the raw body.",
  };
  return {
    operationId: type,
    description,
    security: [],
    parameters: [signature],
    requestBody: { required: true, content: json(envelope) },
    responses: { "2XX": { description: "Received. Any other answer is retried." } },
  };
}
