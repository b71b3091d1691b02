import { listOf } from "../../../record/formats/scenario-fields.ts";
import type { EvidenceStep } from "../../../record/formats/scenario-step.ts";
import { reasonOf } from "../../../system/error.ts";
import { decodeText } from "../../../system/text/decode.ts";
import { failUnseen, pass, undetermined } from "../../verdict.ts";
import { isAmong } from "../call-matching.ts";
import { OUTPUT_LIMIT, plainOutput, withExcerpt } from "../output.ts";
import type { StepKind } from "../step-kind.ts";
import { textEntries } from "../values.ts";

/** Sends a request to the app's own server. The answer stands for the page, so a back end needs no browser. */
export const request: StepKind<"request" | "headers" | "body" | "status"> = {
  keys: {
    request: { isEvidence: true, isAction: true, needsServer: true, givesOutput: true },
    headers: { needs: "request" },
    body: { needs: "request" },
    status: { needs: "request" },
  },
  validate({ request: line = "", body }, { mistake }) {
    if (body !== undefined && /^(GET|HEAD) /i.test(line))
      throw mistake(["body"], "cannot be sent with a GET or a HEAD", "Put the values in the path's query.");
  },
  async act({ step, appUrl, sandbox, state, timeoutMs, signal }) {
    if (step.request === undefined || appUrl === undefined) return undefined;
    state.lastAction.fromOutside = true;
    const [method = "", path = ""] = step.request.split(/ +(.*)/s);
    const asked = `${method.toUpperCase()} ${path}`;
    let message: RequestInit;
    try {
      message = messageOf(step);
    } catch (error) {
      return undetermined(`The scenario's headers for ${asked} cannot be sent: ${reasonOf(error)}.`);
    }
    const late = AbortSignal.timeout(timeoutMs);
    try {
      const answer = await sandbox.enclosure.fetch(new URL(new URL(appUrl).origin + path), {
        ...message,
        method: method.toUpperCase(),
        redirect: "manual",
        keepalive: false,
        proxy: false,
        signal: AbortSignal.any([signal, late]),
      });
      const { status } = answer;
      const headers = Object.fromEntries(answer.headers);
      const output = plainOutput({ lead: "It answered", status, headers, ...(await bodyOf(answer)) });
      state.lastAction.output = output;
      const wanted = listOf(step.status ?? "2xx").map((each) => String(each).toLowerCase());
      if (isAmong(status, wanted)) return pass(`${asked} got ${status}.`);
      return failUnseen(withExcerpt(`${asked} got ${status}, and not ${wanted.join(" or ")}.`, output));
    } catch {
      signal.throwIfAborted();
      return failUnseen(
        `${asked} got no whole answer${late.aborted ? ` within ${timeoutMs / 1000} s` : ""}.`,
      );
    }
  },
};

/** Throws for a header that HTTP cannot carry. */
function messageOf({ headers: given, body }: EvidenceStep): RequestInit {
  const headers = new Headers(textEntries(given));
  if (body === undefined || typeof body === "string") return { headers, body };
  if (!headers.has("content-type")) headers.set("content-type", "application/json");
  return { headers, body: JSON.stringify(body) };
}

async function bodyOf({ body }: Response): Promise<{ text: string; isCut: boolean }> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body ?? []) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > OUTPUT_LIMIT) break;
  }
  return { text: decodeText(Buffer.concat(chunks)), isCut: size > OUTPUT_LIMIT };
}
