import { expect, test } from "bun:test";
import { remember } from "./known.ts";
import { maskKeys, withoutMaskNames } from "./mask.ts";

test.each([
  ["curl -H 'Authorization: Bearer hunter22' x", "curl -H 'Authorization: Bearer [masked]' x"],
  ['{"authorization":"Basic dXNlcjpwYXNz"}', '{"authorization":"Basic [masked]"}'],
  ["sent Bearer abc.def-1", "sent Bearer [masked]"],
  ['{"api_key": "plainword", "id": 7}', '{"api_key": "[masked]", "id": 7}'],
  ['-d "{\\"client_secret\\":\\"plainword\\"}"', '-d "{\\"client_secret\\":\\"[masked]\\"}"'],
  ["STRIPE_KEY=abcdef node a.js", "STRIPE_KEY=[masked] node a.js"],
  ["const password = 'hunter';", "const password = '[masked]';"],
  ["X-Api-Key: 0b6f-11aa-9c", "X-Api-Key: [masked]"],
  ["/hook?token=abcdef&page=2", "/hook?token=[masked]&page=2"],
  ["run --secret abc --port 1", "run --secret [masked] --port 1"],
  ["curl -u me:pw x", "curl -u [masked] x"],
  ["postgres://me:pw@db/x", "postgres://me:[masked]@db/x"],
  ["Authorization: SSWS abcdef", "Authorization: SSWS [masked]"],
  ["Authorization: abc123", "Authorization: [masked]"],
  [
    "SECRET_KEY_BASE=abcdef DB_PASS=abcdef API_KEY_2=abcdef",
    "SECRET_KEY_BASE=[masked] DB_PASS=[masked] API_KEY_2=[masked]",
  ],
  ["X-Api-Key: abcdefghijklmnopqrst", "X-Api-Key: [masked]"],
  ["curl -ume:pw x", "curl -u[masked] x"],
  ["env.API_KEY || 'plainword'", "env.API_KEY || '[masked]'"],
  ['PASSWORD="a b c d" go', 'PASSWORD="[masked]" go'],
  ["Cookie: a=b; c=d", "Cookie: [masked]"],
  [`saw pdesk_key_${"a".repeat(40)} and pdesk_demo_secret`, "saw [masked] and [masked]"],
  [`saw ${"sk"}-ant-made-up-made-up, ${"whsec"}_bWFkZS11cA==`, "saw [masked], [masked]"],
  [`saw acme_${"a1b2".repeat(8)}`, "saw acme_[masked]"],
])("masks %s", (text, masked) => expect(withoutMaskNames(maskKeys(text))).toBe(masked));

test("a mask names the variable where the value is known, and otherwise the kind", () => {
  remember([{ name: "MAIL_LOGIN", value: "made-up-4711" }]);
  expect(
    maskKeys(`made-up-4711 MASKED_SHOP_KEY_xxx_ npm_${"a".repeat(36)} Bearer a.b-c-1 db://me:pw@db`),
  ).toBe(
    "[masked:MAIL_LOGIN] [masked:SHOP_KEY] [masked:npm_token] Bearer [masked:token] db://me:[masked:password]@db",
  );
});

test.each([
  'curl -H "Authorization: Bearer $KEY"',
  "Both Authorization: Bearer <api_key> and Partly-Integration-ID are required.",
  "integrations.insert answered 401 invalid_access_code",
  "invalid_access_code: The access code has already been used.",
  "SyntaxError: Unexpected token: identifier",
  "/docs/api-reference/repairer.jobs.baskets.latest.get",
  "http://127.0.0.1:8787/docs/authentication",
  "e7f2b8c6-0d43-4a91-b5e8-3f1c6a9d0002.jsonl",
  "It sends a Bearer token.",
  "createOAuth2AccessTokenV2 answered 400",
  "/docs/sk-learn-integration-guide",
  "token_type=bearer",
])("leaves %s", (text) => expect(maskKeys(text)).toBe(text));

test("masking twice changes nothing more", () => {
  const once = maskKeys(
    "Authorization: Bearer hunter22 key=abcdef --token x1 -u a:b http://a:b@c http://[masked:BASE_login]@c",
  );
  expect(maskKeys(once)).toBe(once);
});
