import { OWN_CHOICE } from "../../../record/formats/provider.ts";
import { assignmentsIn } from "../../../system/secrets/find.ts";
import type { KnownAgent, Variables } from "../definition.ts";
import { KNOWN_AGENTS } from "../index.ts";
import { type Access, layered, matching, underGiven } from "../provider.ts";

const VARIABLES = KNOWN_AGENTS.map(({ variables }) => variables);

type Recipient = keyof Variables["passedOn"];

/** The known agents that a command line names as a program or a package, and not just as a folder on the way. */
export function agentsNamedIn(line: string): KnownAgent[] {
  return KNOWN_AGENTS.filter(({ program }) =>
    new RegExp(`(?<![\\w.-])${program}(?:-(?:agent|code|acp|cli)[\\w-]*\\b|(?![\\w/.-]))`).test(line),
  );
}

/** A command line that runs known agents gets their providers and logins. Any other gets only some variables. */
export function accessFor(line: string, recipient: Recipient): Access {
  const [first = unknownAccess(recipient), ...others] = agentsNamedIn(line).map((agent) =>
    agent.access(line),
  );
  const assigned = layered(Object.fromEntries(assignmentsIn(line)));
  const inline = matching(assigned, ...VARIABLES.map(({ choosing }) => choosing));
  return {
    providers: (given) => [first, ...others].flatMap((access) => access.providers({ ...given, ...inline })),
    loginRemedy: first.loginRemedy,
  };
}

/** No settings or stored login are read for a program that pdesk does not know. It may reach what its variables name. */
function unknownAccess(recipient: Recipient): Access {
  const gateways = Object.assign({}, ...VARIABLES.map((each) => each.gateways));
  const passedOn = VARIABLES.flatMap((each) => each.passedOn[recipient]);
  const passedToAny = VARIABLES.flatMap((each) => Object.values(each.passedOn).flat());
  return {
    providers(given) {
      const env = underGiven(matching(layered(process.env), ...passedOn), given, gateways);
      const keys = Object.keys(matching(env, /^[A-Z]+_(API_KEY|AUTH_TOKEN)$/));
      const routes = VARIABLES.map(({ route }) => route(env));
      return [
        {
          name: OWN_CHOICE,
          urls: routes.flatMap(({ urls }) => urls),
          gateway: routes.find(({ gateway }) => gateway)?.gateway,
          model: routes.find(({ model }) => model)?.model,
          env: matching(env, ...passedToAny),
          login: keys.length > 0 ? { name: keys.join(", ") } : undefined,
        },
      ];
    },
    loginRemedy:
      "It starts with a new HOME, so pass the variable that holds its key with --env, or set ANTHROPIC_AUTH_TOKEN for a gateway.",
  };
}
