import { describe, expect, test } from "bun:test";
import { buildAs } from "../support/built-app.ts";
import { folder } from "../support/pdesk.ts";

const REPLY = String.raw`"HTTP/1.0 200 OK\r\nContent-Type: text/html\r\nContent-Length: 4\r\n\r\npage"`;

const JAVA = `public class Desk { public static void main(String[] a) throws Exception {
  var l = new java.net.ServerSocket(0, 9, java.net.InetAddress.getByName("127.0.0.1"));
  while (true) try (var c = l.accept()) { c.getInputStream().read(new byte[9999]); c.getOutputStream().write(${REPLY}.getBytes()); } } }`;

const LANGUAGES = {
  python3: {
    "server.py": `from http.server import *\nHTTPServer(("127.0.0.1", 0), SimpleHTTPRequestHandler).serve_forever()`,
    "index.html": "page",
  },
  go: {
    "go.mod": "module desk\ngo 1.18",
    "main.go": `package main
      import "net"
      \nfunc main() { l, _ := net.Listen("tcp", "127.0.0.1:0"); for { c, _ := l.Accept(); c.Read(make([]byte, 9999)); c.Write([]byte(${REPLY})); c.Close() } }`,
  },
  cargo: {
    "Cargo.toml": '[package]\nname = "desk"\nversion = "0.1.0"\nedition = "2021"',
    "src/main.rs": `use std::io::*;
      fn main() -> Result<()> { for c in std::net::TcpListener::bind("127.0.0.1:0")?.incoming() { let mut c = c?; c.read(&mut [0; 9999])?; c.write_all(b${REPLY})?; } Ok(()) }`,
  },
  javac: { "Desk.java": JAVA },
  mvn: {
    "pom.xml": `<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>desk</artifactId><version>1</version>
      <properties><maven.compiler.source>11</maven.compiler.source><maven.compiler.target>11</maven.compiler.target></properties></project>`,
    "src/main/java/Desk.java": JAVA,
  },
};

describe("builds and starts an app for", () => {
  for (const [runtime, files] of Object.entries(LANGUAGES)) {
    test.if(Bun.which(runtime) !== null)(
      runtime,
      async () => {
        const { steps, page, message } = await buildAs(process.env, folder(files));
        expect([message, steps?.filter(({ status }) => status === "fail"), page]).toEqual([
          undefined,
          [],
          "page",
        ]);
      },
      180_000,
    );
  }
});

test("a virtualenv is made again, by the user's pip settings", async () => {
  const wheel = folder({
    "kit.py": 'page = b"from kit"',
    "kit-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: kit\nVersion: 1.0\n",
    "kit-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
    "kit-1.0.dist-info/RECORD": "",
  });
  Bun.spawnSync(
    ["python3", "-m", "zipfile", "-c", "kit-1.0-py3-none-any.whl", "kit.py", "kit-1.0.dist-info"],
    { cwd: wheel },
  );
  const HOME = folder({ ".config/pip/pip.conf": `[global]\nno-index = true\nfind-links = ${wheel}\n` });
  const app = folder({
    "start.sh": ". env/bin/activate && python a.py",
    "a.py": `import kit, wsgiref.simple_server as s
s.make_server("127.0.0.1", 0, lambda _, reply: reply("200 OK", []) and [kit.page]).serve_forever()`,
  });
  const leftOut = [{ path: "env", why: "virtualenv", packages: ["kit==1.0"] }];
  expect(await buildAs({ HOME }, app, leftOut)).toMatchObject({ page: "from kit" });
}, 120_000);
