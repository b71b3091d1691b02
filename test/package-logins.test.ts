import { describe, expect, test } from "bun:test";
import { scenario } from "./support/acme.ts";
import { programs, runTasks, task } from "./support/agents.ts";
import { CONFINES, folder, pdesk } from "./support/pdesk.ts";
import { localServer } from "./support/webhooks.ts";

/** Every login is LENT or KEPT and a word. The letters are turned round on the way out, so that no mask hides them. */
const DUMP = "{ env; find $HOME -type f -exec cat {} +; } | grep -aoE '(LENT|KEPT)[a-z]+' | sort -u | rev";
const loginsIn = (text) =>
  (text.match(/[a-z]+(TNEL|TPEK)/g) ?? []).map((word) => [...word].reverse().join("")).sort();

async function seenByAgent(files, env) {
  const { attempts, fileOf, stderr } = await runTasks(`cmd:touch made\n${DUMP}; echo ran`, [task("a")], {
    home: folder(files),
    env,
  });
  expect(attempts, stderr).toMatchObject([{ status: "pass" }]);
  return loginsIn(fileOf(attempts[0], "stdout.txt"));
}

const maven = (mirror) => `<settings xmlns="http://maven.apache.org/SETTINGS/1.0.0">
  <servers>
    <server><id>ossrh</id><username>me</username><password>KEPTmaven</password></server>
    <server><id>gpg</id><passphrase>KEPTgpg</passphrase></server>
    <server>\n<id>corp</id><username>me</username><password>${mirror ? "LENT" : "KEPT"}corp</password></server>
  </servers>
  ${mirror ? "<mirrors><mirror><id>corp</id><url>https://maven.corp.test/all</url></mirror></mirrors>" : ""}
</settings>`;

const PUBLISHER = {
  ".npmrc": `//registry.npmjs.org/:_authToken=KEPTnpm\n//npm.pkg.github.com/:_authToken=\${GH_PACKAGES}\n_auth=KEPTold\n`,
  ".yarnrc": '"//registry.yarnpkg.com/:_authToken" "KEPTclassic"\n',
  ".yarnrc.yml":
    'npmAuthToken: KEPTyarn\nnpmRegistries:\n  "//npm.corp.test":\n    npmAuthIdent: "me:KEPTident"\n',
  ".bunfig.toml": '[install]\nregistry = { url = "https://registry.npmjs.org", token = "KEPTbun" }\n',
  ".netrc": "machine github.com login me password KEPTnetrc\ndefault login me password KEPTdefault\n",
  ".cargo/credentials.toml": '[registry]\ntoken = "KEPTcrates"\n[registries.corp]\ntoken = "KEPTcargo"\n',
  ".cargo/config.toml": '[registry]\ntoken = "KEPTconfig"\n[env]\nDATABASE_URL = "KEPTdatabase"\n',
  ".m2/settings.xml": maven(false),
  ".gradle/init.gradle": 'repositories { maven { credentials { password = "KEPTgradle" } } }',
  ".gemrc": ":rubygems_api_key: KEPTgems\n",
  ".bundle/config": 'BUNDLE_GEMS__CORP__TEST: "me:KEPTbundle"\n',
  ".config/composer/auth.json": '{"github-oauth":{"github.com":"KEPTcomposer"}}',
  ".config/uv/uv.toml": 'publish-url = "https://me:KEPTuv@upload.corp.test/"\n',
  ".pypirc": "[pypi]\npassword = KEPTpypi\n",
};
const VARIABLES = {
  GH_PACKAGES: "KEPTgithub",
  NPM_TOKEN: "KEPTvariable",
  NODE_AUTH_TOKEN: "KEPTnode",
  npm_config__authToken: "KEPTconfigured",
  YARN_NPM_AUTH_TOKEN: "KEPTberry",
  CARGO_REGISTRY_TOKEN: "KEPTpublish",
  UV_PUBLISH_TOKEN: "KEPTupload",
  UV_INDEX_CORP_PASSWORD: "KEPTindex",
  SSH_AUTH_SOCK: "/tmp/KEPTssh",
};

const SAVED = {
  "as they are": (text) => text,
  "with a byte order mark and CRLF": (text) => `\ufeff${text.replaceAll("\n", "\r\n")}`,
};

describe.each(Object.entries(SAVED))("settings files %s", (_, save) => {
  const saved = (files) =>
    Object.fromEntries(Object.entries(files).map(([name, text]) => [name, save(text)]));

  test.concurrent("give an agent no login for a registry that nothing installs from", async () => {
    expect(await seenByAgent(saved(PUBLISHER), VARIABLES)).toEqual([]);
  });

  test.concurrent("give it the login of each registry that they send installs to", async () => {
    const files = {
      ...PUBLISHER,
      ".npmrc": `@corp:registry=https://npm.pkg.github.com\n${PUBLISHER[".npmrc"]}`,
      ".yarnrc.yml": `npmScopes:\n  corp:\n    npmRegistryServer: https://yarn.corp.test\n    npmAuthToken: LENTyarn\n${PUBLISHER[".yarnrc.yml"]}`,
      ".config/pip/pip.conf": "[global]\nindex-url = https://pip.corp.test/simple\n",
      ".netrc": `machine pip.corp.test\n  login me\n  password LENTnetrc\n${PUBLISHER[".netrc"]}`,
      ".cargo/config.toml": '[registries.corp]\nindex = "sparse+https://cargo.corp.test/"\n',
      ".cargo/credentials.toml": PUBLISHER[".cargo/credentials.toml"].replace("KEPTcargo", "LENTcargo"),
      ".m2/settings.xml": maven(true),
      ".config/uv/uv.toml": '[[index]]\nname = "in-house"\nurl = "https://uv.corp.test/simple"\n',
    };
    const env = { ...VARIABLES, GH_PACKAGES: "LENTgithub", UV_INDEX_IN_HOUSE_PASSWORD: "LENTuv" };
    expect(await seenByAgent(saved(files), env)).toEqual(
      ["cargo", "corp", "github", "netrc", "uv", "yarn"].map((word) => `LENT${word}`),
    );
  });
});

test.if(CONFINES)(
  "a certificate that the settings name can be read, and the rest of the home cannot",
  async () => {
    const home = folder({
      ".npmrc": "cafile=~/certs/corp.pem\n",
      "certs/corp.pem": "LENTcertificate",
      "certs/my.key": "KEPTkey",
    });
    const agent = `cmd:touch made\nfile=$(sed -n 's/^cafile=//p' ~/.npmrc); cat $file $(dirname $file)/my.key | rev`;
    const { attempts, fileOf } = await runTasks(agent, [task("a")], { home });
    expect(loginsIn(fileOf(attempts[0], "stdout.txt"))).toEqual(["LENTcertificate"]);
  },
);

test.if(CONFINES)("what lies beside a toolchain is not lent with it", async () => {
  const node = ".nvm/versions/node/v1";
  const home = programs({
    ...{ ".local/share/gem/credentials": "KEPTgems", ".gem/credentials": "KEPTgemhome" },
    ...{ "go/bin/tool": "", "go/pkg/mod/a": "", "go/src/api/main.go": "KEPTsource" },
    ...{ "api/bin/acme": "", "api/lib/a": "LENTlibrary", "api/.git/HEAD": "", "api/docs/a.md": "KEPTdocs" },
    ...{ [`${node}/bin/node`]: "", [`${node}/lib/a`]: "" },
    [`${node}/etc/npmrc`]:
      "@corp:registry=https://a.test/\n//b.test/:_authToken=KEPTnpm\n//a.test/:_authToken=LENTnpm\n",
    ".nvm/versions/node/v2/etc/npmrc": "//registry.npmjs.org/:_authToken=KEPTother",
    ".config/mise/config.toml": '[tools]\nnode = "LENTversion"\n[env]\nGITHUB_TOKEN = "KEPTmise"\n',
  });
  const agent = `cmd:touch made\n${DUMP.replace("$HOME", `$HOME ${home}`)}; head -c 1 /etc/shadow && echo dahsTPEK`;
  const PATH = [...["go", "api", node].map((top) => `${home}/${top}/bin`), "/usr/bin:/bin"].join(":");
  const { attempts, fileOf } = await runTasks(agent, [task("a")], {
    home,
    env: { PATH, GEM_HOME: `${home}/.gem` },
  });
  expect(loginsIn(fileOf(attempts[0], "stdout.txt"))).toEqual(["LENTlibrary", "LENTnpm", "LENTversion"]);
});

test.concurrent("the install script of an app that is checked by hand gets none either", async () => {
  await using upstream = localServer(() => Response.json([]));
  const app = folder({
    "package.json": JSON.stringify({
      scripts: { postinstall: "sh dump.sh > seen", start: "node server.js" },
      dependencies: { kit: "file:kit" },
    }),
    "kit/package.json": '{"name":"kit","version":"1.0.0"}',
    "dump.sh": `${DUMP}; echo ran`,
    "server.js": "",
  });
  const acme = scenario({
    api: { upstream: upstream.url },
    config: {
      outcomes: [
        {
          title: "Shows what it saw",
          pages: ["index.md"],
          evidence: [{ run: 'echo "[$(cat seen)]"', text: "[ran]" }],
        },
      ],
    },
  });
  const { stdout, json } = await pdesk(["check", acme, app, "--port", "0", "--json"], {
    env: { HOME: folder(PUBLISHER), ...VARIABLES },
  });
  expect(json().passed, stdout).toBe(true);
});
