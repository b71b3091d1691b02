import { describe, expect, test } from "bun:test";
import { createPublicKey, generateKeyPairSync } from "node:crypto";
import * as fs from "node:fs";
import { join } from "node:path";
import { calculateJwkThumbprint, compactVerify } from "jose";
import { surveyApp } from "../src/record/app-survey.ts";
import { sealSubmission } from "../src/record/submission.ts";
import { folder, PROJECT, pdesk } from "./support/pdesk.ts";

async function newKey() {
  const { privateKey, publicKey } = generateKeyPairSync("ed25519");
  const file = join(folder({ "key.pem": publicKey.export({ type: "spki", format: "pem" }) }), "key.pem");
  return { id: await calculateJwkThumbprint(publicKey), key: privateKey, file };
}
const key = await newKey();
const seal = (record, app, signer = key) =>
  sealSubmission(
    record,
    surveyApp(fs.realpathSync(app), []),
    signer,
    Date.now(),
    new AbortController().signal,
  );

/** A record of two submissions of one app. */
async function sealedTwice(signer = key) {
  const [record, app] = [folder(), folder({ "a.js": "one", "lib/ü b.js": "two", "run.sh": "" })];
  fs.chmodSync(join(app, "run.sh"), 0o755);
  fs.symlinkSync("a.js", join(app, "link"));
  fs.mkdirSync(join(app, "data"));
  await seal(record, app, signer);
  await seal(record, app, signer);
  return record;
}
const verify = (path, ...more) => pdesk(["verify", path, "--key", key.file, "--json", ...more]);
const problemsOf = (run) =>
  run.json().seals.flatMap(({ problems }) => problems.map(({ kind, path }) => `${kind} ${path}`));
const shell = (cwd, line) =>
  expect(Bun.spawnSync(["sh", "-ec", `chmod -R u+w .; ${line}`], { cwd }).exitCode).toBe(0);

describe.concurrent("verify catches", () => {
  const app = "submissions/1/app";
  test.each([
    ["a changed file", `printf eno > ${app}/a.js`, ["changed app/a.js"]],
    ["a missing file", `rm ${app}/lib/*`, ["missing app/lib/ü b.js"]],
    ["an added file", `touch ${app}/data/new`, ["added app/data/new"]],
    [
      "added packages",
      `mkdir ${app}/node_modules; touch ${app}/node_modules/x`,
      ["added app/node_modules/x"],
    ],
    ["a changed link", `ln -sf run.sh ${app}/link`, ["changed app/link"]],
    ["a changed run bit", `chmod -x ${app}/run.sh`, ["changed app/run.sh"]],
    ["a link to an equal file", `ln -sf ../../2/app/a.js ${app}/a.js`, ["changed app/a.js"]],
    ["a pipe in a file's place", `rm ${app}/a.js; mkfifo ${app}/a.js`, ["changed app/a.js"]],
    ["a changed manifest", "echo >> submissions/1/seal.json", ["signature seal.json"]],
    ["a removed signature", "rm submissions/1/seal.jws", ["signature seal.json"]],
    [
      "swapped submissions",
      "cd submissions; mv 1 x; mv 2 1; mv x 2",
      ["changed seal.json", "changed seal.json"],
    ],
    ["a removed last submission", "rm -r submissions/2", ["missing submissions/2"]],
    ["the removal of all", "rm -r submissions", ["missing submissions/1", "missing submissions/2"]],
    ["a removed ledger", "rm -r submissions/2 ledger.*", ["signature ledger.json"]],
    [
      "a copied submission",
      "cp -RP submissions/2 submissions/3",
      ["added submissions/3", "changed seal.json"],
    ],
  ])("%s", async (_, line, expected) => {
    const record = await sealedTwice();
    shell(record, line);
    const run = await verify(record);
    expect([run.code, run.json().verified, problemsOf(run)]).toEqual([1, false, expected]);
  });

  test("a submission from another record by the same signer", async () => {
    const [record, other] = [await sealedTwice(), folder()];
    await seal(other, folder({ "a.js": "better" }));
    shell(record, `rm -r submissions/1; cp -RP ${other}/submissions/1 submissions`);
    expect(problemsOf(await verify(record))).toEqual(["changed seal.json"]);
  });

  test("a record that was sealed anew with another key, even one that it carries", async () => {
    const forger = await newKey();
    const record = await sealedTwice(forger);
    fs.copyFileSync(forger.file, join(record, "public-key.pem"));
    const run = await pdesk(["verify", record, "--key", key.file]);
    expect(run.code).toBe(1);
    expect(run.stdout).toContain(`another key as its signer, ${forger.id}`);
    expect((await pdesk(["verify", record])).code).toBe(2);
    expect((await verify(record, "--key", forger.file)).code).toBe(0);
  });
});

test("a record holds after a move, with the public key alone, as PEM or JWK", async () => {
  const root = folder({ "key.json": JSON.stringify(createPublicKey(key.key).export({ format: "jwk" })) });
  fs.mkdirSync(join(root, "runs"));
  fs.renameSync(await sealedTwice(), join(root, "runs/a.trial"));
  fs.writeFileSync(join(root, "runs/a.log"), "");
  for (const [path, seals] of [
    ["runs/a.log", 3],
    ["runs/a.trial", 3],
    [".", 3],
    ["runs/a.trial/submissions/2", 1],
  ]) {
    const run = await pdesk(["verify", path, "--key", "key.json", "--json"], { cwd: root });
    expect([run.code, run.json().verified, run.json().seals.length]).toEqual([0, true, seals]);
  }
});

test("a signature is a standard JWS over the bytes of seal.json", async () => {
  const sealed = join(await sealedTwice(), "submissions/1");
  const [bytes, jws] = ["seal.json", "seal.jws"].map((name) => fs.readFileSync(join(sealed, name)));
  const whole = String(jws)
    .trim()
    .replace("..", `.${bytes.toString("base64url")}.`);
  expect((await compactVerify(whole, createPublicKey(key.key))).protectedHeader.kid).toBe(key.id);
});

test("nothing sealed, or no usable key, is exit 2 and never a pass", async () => {
  const empty = await verify(folder({ "a.txt": "" }));
  expect([empty.code, empty.stdout]).toEqual([2, ""]);
  const bad = await pdesk(["verify", await sealedTwice(), "--key", join(PROJECT, "LICENSE")]);
  expect([bad.code, bad.stderr]).toEqual([2, expect.stringContaining("not an Ed25519 public key")]);
});

test("the number of a removed submission is not given out again", async () => {
  const record = await sealedTwice();
  shell(record, "rm -r submissions/2");
  expect((await seal(record, folder({ a: "" }))).number).toBe(3);
  expect(problemsOf(await verify(record))).toEqual(["missing submissions/2"]);
});

test("a later check does not bless a ledger that was edited, and a second signer needs both keys", async () => {
  const edited = await sealedTwice();
  shell(edited, "rm -r submissions/2; jq 'del(.seals[\"submissions/2\"])' ledger.json > x; mv x ledger.json");
  await seal(edited, folder({ a: "" }));
  expect(problemsOf(await verify(edited))).toEqual(["signature ledger.json"]);

  const other = await newKey();
  const shared = await sealedTwice(other);
  await seal(shared, folder({ a: "" }));
  expect([(await verify(shared)).code, (await verify(shared, "--key", other.file)).code]).toEqual([1, 0]);
});

test("what is left out is named, and no link leads out of the copy", async () => {
  const app = folder({
    ...{
      "a.js": "",
      ".env": "",
      "node_modules/x/y": "",
      ".git/HEAD": "",
      "target/CACHEDIR.TAG": "",
      "env/pyvenv.cfg": "",
    },
    ...{
      "env/lib/python3/site-packages/Flask-3.0.1.dist-info/RECORD": "",
      "env/lib/python3/site-packages/pip-24.dist-info/RECORD": "",
    },
  });
  shell(
    app,
    `mkfifo pipe; ln -s "$PWD/a.js" absolute; ln -s ${folder({ secret: "" })} out; ln -s out/secret via; ln -s . loop`,
  );
  const sealed = await seal(folder(), app);
  expect(fs.readdirSync(join(sealed.folder, "app")).sort()).toEqual([".env", "a.js", "absolute", "loop"]);
  expect(fs.readlinkSync(join(sealed.folder, "app/absolute"))).toBe("a.js");
  expect(fs.statSync(join(sealed.folder, "app/a.js")).mode & 0o222).toBe(0);
  expect(sealed.leftOut).toEqual([
    { path: ".git", why: "history" },
    { path: "env", why: "virtualenv", packages: ["Flask==3.0.1"] },
    { path: "node_modules", why: "packages" },
    { path: "out", why: "outward link" },
    { path: "pipe", why: "special file" },
    { path: "target", why: "cache" },
    { path: "via", why: "outward link" },
  ]);
});

test("first uses at once end up with one private key", async () => {
  const home = folder();
  const script = `import { signingKey } from ${JSON.stringify(join(PROJECT, "src/record/seals/keys.ts"))};
    await Bun.sleep(${Date.now() + 500} - Date.now()); console.log((await signingKey()).id);`;
  const ids = await Promise.all(
    [1, 2, 3, 4].map(() =>
      Bun.spawn([process.execPath, "-e", script], { env: { HOME: home } }).stdout.text(),
    ),
  );
  expect([...new Set(ids)]).toEqual([expect.stringMatching(/^[\w-]{43}\n$/)]);
  expect(fs.readdirSync(join(home, ".config/pdesk")).sort()).toEqual(["public-key.pem", "signing-key.pem"]);
  expect(fs.statSync(join(home, ".config/pdesk/signing-key.pem")).mode & 0o777).toBe(0o600);
});
