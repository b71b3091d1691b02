import type { Environment } from "../../../system/process/environment.ts";
import type { Assignment } from "../agent.ts";
import { type Login, loginIn, readLogin } from "../logins.ts";
import { matching, requireUrl, unsupported } from "../provider.ts";

/** A cloud that serves Claude. Its own tools' logins renew themselves, so a trial can be given only a key. */
export interface Cloud {
  name: string;
  urls: string[];
  /** Those of the user's that a trial gets. */
  variables: RegExp;
  /** A gateway in front of it signs the requests, and takes the keys that any gateway does. */
  skipsLogin: boolean;
  /** Throws where there is none that a trial can use. */
  login(given: Assignment["env"]): Login;
}

/** As Claude Code reads a switch. */
export function isOn(value = ""): boolean {
  return /^(1|true|yes|on)$/i.test(value.trim());
}

/** The cloud that these variables choose, in Claude Code's own order. */
export function cloudOf(env: Environment): Cloud | undefined {
  const [id, cloud] =
    Object.entries({ BEDROCK: bedrock, FOUNDRY: foundry, VERTEX: vertex }).find(([id]) =>
      isOn(env[`CLAUDE_CODE_USE_${id}`]),
    ) ?? [];
  if (!cloud) return undefined;
  const { name, urls, region, keys, login } = cloud(env);
  const setting = `ANTHROPIC_${id}_BASE_URL`;
  const address = env[setting];
  const skipsLogin = isOn(env[`CLAUDE_CODE_SKIP_${id}_AUTH`]);
  const logins = skipsLogin ? "ANTHROPIC_(AUTH_TOKEN|API_KEY)" : keys;
  return {
    name,
    urls: [address ? requireUrl(address, setting) : [], urls(address !== undefined)].flat(),
    variables: new RegExp(
      `^(CLAUDE_CODE_(USE_${id}|SKIP_${id}_AUTH)|ANTHROPIC_${id}_\\w+|${region}|${logins})$`,
    ),
    skipsLogin,
    login,
  };
}

interface Particulars extends Pick<Cloud, "name" | "login"> {
  /** With an address of the user's own for the model, only those that the login needs. */
  urls(hasAddress: boolean): string[];
  /** Patterns for the names of its other variables. */
  region: string;
  keys: string;
}

function bedrock(env: Environment): Particulars {
  const remedy =
    'Set AWS_BEARER_TOKEN_BEDROCK to a Bedrock API key, or run `eval "$(aws configure export-credentials --format env)"`.';
  return {
    name: "Amazon Bedrock",
    region: "AWS_(DEFAULT_)?REGION|ANTHROPIC_SMALL_FAST_MODEL_AWS_REGION",
    // Access keys may open a whole account, so they stay behind where a key for Bedrock alone will do.
    keys: env.AWS_BEARER_TOKEN_BEDROCK
      ? "AWS_BEARER_TOKEN_BEDROCK"
      : "AWS_(ACCESS_KEY_ID|SECRET_ACCESS_KEY|SESSION_TOKEN)",
    urls(hasAddress) {
      if (hasAddress) return [];
      const region = env.AWS_REGION ?? env.AWS_DEFAULT_REGION;
      // Claude Code would look in ~/.aws, which no trial has, and then take us-east-1.
      if (!region)
        throw unsupported(
          "Your Claude Code uses Amazon Bedrock, in a region that pdesk cannot tell.",
          "Set AWS_REGION.",
        );
      return [region, env.ANTHROPIC_SMALL_FAST_MODEL_AWS_REGION ?? region].flatMap((each) =>
        ["bedrock-runtime", "bedrock"].map((service) => `https://${service}.${each}.amazonaws.com`),
      );
    },
    login(given) {
      if (env.AWS_BEARER_TOKEN_BEDROCK) return { name: "the API key in AWS_BEARER_TOKEN_BEDROCK" };
      const end = env.AWS_CREDENTIAL_EXPIRATION;
      if (env.AWS_ACCESS_KEY_ID && env.AWS_SECRET_ACCESS_KEY)
        return {
          name: "the access key in AWS_ACCESS_KEY_ID",
          endsAt: end ? Date.parse(end) : undefined,
          remedy,
        };
      if (given.AWS_SHARED_CREDENTIALS_FILE) return { name: "the access key in AWS_SHARED_CREDENTIALS_FILE" };
      throw unsupported(
        "Your Claude Code uses Amazon Bedrock, and a trial cannot use an AWS profile or role.",
        remedy,
      );
    },
  };
}

function vertex(env: Environment): Particulars {
  const hostOf = (region: string): string => {
    if (region === "global") return "aiplatform.googleapis.com";
    return region.includes("-")
      ? `${region}-aiplatform.googleapis.com`
      : `aiplatform.${region}.rep.googleapis.com`;
  };
  const regions = [env.CLOUD_ML_REGION ?? "us-east5", ...Object.values(matching(env, /^VERTEX_REGION_/))];
  return {
    name: "Google Vertex AI",
    region: "CLOUD_ML_REGION|VERTEX_REGION_\\w+|G(OOGLE_)?CLOUD_PROJECT",
    keys: "GOOGLE_APPLICATION_CREDENTIALS",
    urls: (hasAddress) =>
      [...(hasAddress ? [] : regions.map(hostOf)), "oauth2.googleapis.com"].map((host) => `https://${host}`),
    login() {
      const path = env.GOOGLE_APPLICATION_CREDENTIALS ?? "";
      if (path.startsWith("/") && readLogin(path).type === "service_account")
        return { name: `the service account's key in ${path}` };
      throw unsupported(
        "Your Claude Code uses Google Vertex AI, and a trial cannot use a gcloud login, which is a refresh token.",
        "Set GOOGLE_APPLICATION_CREDENTIALS to the full path of a service account's key.",
      );
    },
  };
}

function foundry(env: Environment): Particulars {
  return {
    name: "Microsoft Foundry",
    region: "ANTHROPIC_FOUNDRY_RESOURCE",
    keys: "ANTHROPIC_FOUNDRY_(API_KEY|AUTH_TOKEN)",
    urls(hasAddress) {
      if (hasAddress) return [];
      if (env.ANTHROPIC_FOUNDRY_RESOURCE)
        return [`https://${env.ANTHROPIC_FOUNDRY_RESOURCE}.services.ai.azure.com`];
      throw unsupported(
        "Your Claude Code uses Microsoft Foundry, with no resource named.",
        "Set ANTHROPIC_FOUNDRY_RESOURCE.",
      );
    },
    login() {
      const login = loginIn(env, {
        ANTHROPIC_FOUNDRY_AUTH_TOKEN: "the token",
        ANTHROPIC_FOUNDRY_API_KEY: "the API key",
      });
      if (login) return login;
      throw unsupported(
        "Your Claude Code uses Microsoft Foundry, and a trial cannot use an Azure login.",
        "Set ANTHROPIC_FOUNDRY_API_KEY.",
      );
    },
  };
}
