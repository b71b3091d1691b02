import { isIP, type Socket } from "node:net";
import { isLoopbackHost } from "../../http/hosts.ts";
import { peek } from "./streams.ts";

const HANDSHAKE = 0x16;
const RECORD_HEAD = 5;

/**
 * A registry shares its addresses with every other site on its CDN, which serves the one that the TLS greeting names.
 * So this rejects unless the caller's greeting names the host that it was let through to.
 */
export async function requireServerName(caller: Socket, host: string, port: number): Promise<void> {
  if (port !== 443 || isIP(host) || isLoopbackHost(host)) return;
  const greeting = await peek(
    caller,
    (bytes) =>
      bytes[0] !== HANDSHAKE ||
      (bytes.length >= RECORD_HEAD && bytes.length >= RECORD_HEAD + bytes.readUInt16BE(3)),
  );
  // RFC 6066, section 3: the extension's type and length, its list's length, then the name's type and length.
  const size = host.length;
  const extension = `${String.fromCharCode(0, 0, 0, size + 5, 0, size + 3, 0, 0, size)}${host}`;
  const isNamed = greeting.toString("latin1").toLowerCase().includes(extension.toLowerCase());
  if (greeting[0] === HANDSHAKE && !isNamed) throw new Error(`it asked ${host} for another site`);
}
