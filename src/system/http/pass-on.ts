import {
  type ClientRequest,
  type IncomingMessage,
  type RequestOptions,
  request,
  type ServerResponse,
} from "node:http";
import { pipeline } from "node:stream";

/**
 * Opens a request to a server on this machine, and streams its answer back. The caller sends the body. Either side's
 * hanging up ends the other. `headersOf` gives the answer's names and values in turn.
 */
export function passOn(
  options: Pick<RequestOptions, "port" | "method" | "path" | "headers">,
  outgoing: ServerResponse,
  headersOf: (answer: IncomingMessage) => string[] = ({ rawHeaders }) => rawHeaders,
): ClientRequest {
  const onward = request({ ...options, host: "127.0.0.1", setHost: false }, (answer) => {
    outgoing.writeHead(answer.statusCode ?? 502, answer.statusMessage, headersOf(answer)).flushHeaders();
    pipeline(answer, outgoing, () => {});
  });
  outgoing.on("close", () => {
    if (!outgoing.writableFinished) onward.destroy();
  });
  return onward.on("error", () => outgoing.destroy());
}
