import { expect, test } from "bun:test";
import {
  readsAsKey,
  secretsInAccount,
  secretsInCommand,
  secretsInDotenv,
  secretsInEnvironment,
  secretsInSettings,
  secretsInSource,
  secretsShownIn,
} from "./find.ts";
import { maskKeys } from "./mask.ts";

const listed = (secrets) => [...new Set(secrets.map(({ name, value }) => `${name}=${value}`))];
const values = (secrets) => [...new Set(secrets.map(({ value }) => value))];

test("tells secrets from settings and stand-ins", () => {
  const env = {
    ACME_API_KEY: "acme-1234-5678",
    HTTPS_PROXY: "http://ann:pw-123456@proxy.test",
    ANTHROPIC_CUSTOM_HEADERS: "X-Api-Key: header-123456",
    BASE: "https://acme.test/v1?page=12345678&api_key=in%2Fthe-url",
    ANTHROPIC_AUTH_TOKEN: "anything",
    OTHER_KEY: "xxxxxxxxxxxxxxxx",
    AUTH_MODE: "device-flow",
    ...{ SORT_KEY: "created_at", CACHE_KEY: "package.json", AUTH_HEADER: "Authorization" },
    TOKENIZER: "cl100k_base",
    MAX_THINKING_TOKENS: "10000000",
    TOKEN_URL: "https://acme.test/token",
  };
  expect(listed(secretsInEnvironment(env))).toEqual([
    ...["ACME_API_KEY=acme-1234-5678", "HTTPS_PROXY_password=pw-123456", "HTTPS_PROXY_login=ann:pw-123456"],
    ...["ANTHROPIC_CUSTOM_HEADERS=X-Api-Key: header-123456", "ANTHROPIC_CUSTOM_HEADERS_part=header-123456"],
    ...["BASE_api_key=in%2Fthe-url", "BASE_api_key=in/the-url"],
  ]);
});

test.each(["npm_", "ghp_", "sk-", "sk_live_", "whsec_", "glpat-", "xoxb-", "AIza"])(
  "a key that begins with %s is one wherever it stands",
  (prefix) => {
    const key = prefix + "Abcdef".repeat(6);
    const found = [
      secretsInEnvironment({ ODD: key }),
      secretsInCommand(`agent ${key}`),
      secretsInDotenv(`ODD=${key}`),
      secretsInSettings(`odd ${key}`),
      secretsShownIn(JSON.stringify(`saw\n${key}`)),
    ];
    expect(found.map(values)).toEqual(found.map(() => [key]));
    expect([readsAsKey(key), maskKeys(key)]).toEqual([true, expect.stringMatching(/^\[masked:\w+\]$/)]);
  },
);

test("all that setup prints is a secret, but for short values, and a word or an address is told apart", () => {
  const account = {
    ...{ ID: "12345678", CODE: "abcdefgh-i", PASSWORD: "password", HOOK: "https://acme.test/T0123456789ab" },
    ...{ PLAN: "pro", SINCE: "2026-01-31", FORMAT: "markdown", BASE: "http://127.0.0.1:8787/v1" },
    ...{ HOST: "127.0.0.1", ROUTE: "/v1/orders", BLOB: "/Zq8rT2mXw9LpV4nB7c" },
  };
  expect(
    secretsInAccount(account)
      .map(({ name, isPlain }) => (isPlain ? `(${name})` : name))
      .join(" "),
  ).toBe("ID CODE PASSWORD HOOK (FORMAT) (BASE) (HOST) (ROUTE) BLOB");
});

test.each([
  ["KEY=made-up-1234 MODE=fast-and-loose agent", ["made-up-1234"]],
  ["env A_TOKEN='made up 1234' agent --api-key other-5678", ["made up 1234", "other-5678"]],
  ['agent -H "Authorization: Bearer made-up-1234"', ["made-up-1234"]],
  ['KEY=$OTHER_KEY TOKEN="$(cat token.txt)" agent --key ./keys/one.pem', []],
])("finds what the command %s spells out", (line, found) =>
  expect(values(secretsInCommand(line))).toEqual(found),
);

test("an app's .env gives its keys, and not the words and paths that would spoil other records", () => {
  const text = `export PAY_KEY="made-up #1234" # live\r
    DB=postgres://app:pw-123456@db/app\nODD=${"a1b2".repeat(8)}
    AUTH_HEADER=Authorization\nAUTH=/v1/tokens\nAPI_KEY=your_key_here\nSTORAGE_KEY=order-desk\nPORT=30003000`;
  expect(values(secretsInDotenv(text)).sort()).toEqual([
    "a1b2".repeat(8),
    "app:pw-123456",
    "made-up #1234",
    "pw-123456",
  ]);
});

test.each([
  "//packages.test/:_authToken=made-up-1234",
  "machine packages.test login ann password made-up-1234",
  "<server><password>made-up-1234</password></server>",
  'npmAuthToken: "made-up-1234"',
])("finds the login in %s", (text) => expect(values(secretsInSettings(text))).toEqual(["made-up-1234"]));

test("finds a password that a script spells out, and not one that it reads", () => {
  const text = `const password = "made-up-1234";\ntoken: other-5678\nconst token = body.token2;\nsecret = sha256(input)`;
  expect(values(secretsInSource(text))).toEqual(["made-up-1234", "other-5678"]);
});

test("finds what a script sends with curl", () => {
  const text = `curl -H "X-Api-Key: made-up-1234" \\\n  -u admin:other-5678 $URL\ncurl -H "X-Api-Key: $KEY" $URL`;
  expect(values(secretsInSource(text))).toEqual(["made-up-1234", "admin:other-5678"]);
});

test("finds a key inside a variable's JSON or webhook address, and under a short name", () => {
  const env = {
    CONFIG: '{"model":"large-2024","llm":{"apiKey":"made-up-1234","key_type":"service-1"}}',
    SLACK_WEBHOOK_URL: "https://hooks.example/services/T0/a1b2c3d4e5f6",
    WEBHOOK_URL: "https://app.example/notifications",
    COMMIT_URL: "https://git.example/commit/a1b2c3d4e5f6a7",
    PAY_SK: "other-5678",
    DB_PWD: "third-9012",
    PWD: "/no/such/folder",
  };
  expect(listed(secretsInEnvironment(env))).toEqual([
    ...["CONFIG_apiKey=made-up-1234", "SLACK_WEBHOOK_URL_part=a1b2c3d4e5f6"],
    ...["PAY_SK=other-5678", "DB_PWD=third-9012"],
  ]);
});
