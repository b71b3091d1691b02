const CONNECTIONS = 32;

/**
 * Requests a second over keep-alive connections, one request at a time on each. It writes raw bytes, because
 * fetch costs more than the fastest server here and would flatter the slower ones. Any status but 200 is an error.
 */
export async function requestRate(
  url: string,
  headers: Record<string, string>,
  body: string,
  seconds: number,
): Promise<{ answered: number; rate: number }> {
  const { hostname, port, host, pathname } = new URL(url);
  const fields = Object.entries({ host, ...headers, "content-length": Buffer.byteLength(body) }).map(
    ([name, value]) => `${name}: ${value}\r\n`,
  );
  const request = Buffer.from(`POST ${pathname} HTTP/1.1\r\n${fields.join("")}\r\n${body}`);
  const began = performance.now();
  let answered = 0;

  const connection = async (): Promise<void> => {
    const { promise, resolve, reject } = Promise.withResolvers<void>();
    let received = "";
    using _socket = await Bun.connect({
      hostname,
      port: Number(port),
      socket: {
        open: (socket) => void socket.write(request),
        data(socket, chunk) {
          received += chunk.toString("latin1");
          const bodyAt = received.indexOf("\r\n\r\n") + 4;
          const length = /content-length: (\d+)/i.exec(received)?.[1];
          if (
            bodyAt < 4 ||
            (length ? received.length < bodyAt + Number(length) : !received.endsWith("0\r\n\r\n"))
          )
            return;
          if (!received.startsWith("HTTP/1.1 200")) return reject(new Error(received));
          received = "";
          answered++;
          if (performance.now() - began < seconds * 1000) socket.write(request);
          else resolve();
        },
        close: () => reject(new Error(`${url} closed the connection`)),
      },
    });
    await promise;
  };
  await Promise.all(Array.from({ length: CONNECTIONS }, connection));
  return { answered, rate: (1000 * answered) / (performance.now() - began) };
}
