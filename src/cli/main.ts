import { version } from "../../package.json";
import {
  EXIT,
  type ExitCode,
  isDiskFault,
  PdeskError,
  reasonOf,
  usageError,
  writeError,
} from "../system/error.ts";
import { tell } from "../system/log.ts";
import { rememberEnvironment } from "../system/secrets/sources.ts";
import { COMMANDS } from "./catalogue.ts";
import { print } from "./output.ts";

const HELP_FLAGS = ["--help", "-h"];

export async function main(argv: string[]): Promise<ExitCode> {
  rememberEnvironment();
  const crash = (error: unknown): never => process.exit(report(error));
  process.on("uncaughtException", crash).on("unhandledRejection", crash);
  return dispatch(argv).catch(report);
}

async function dispatch([name, ...rest]: string[]): Promise<ExitCode> {
  if (name === "help" && rest[0] !== undefined) return dispatch([rest[0], "--help"]);
  if (name === undefined || name === "help" || HELP_FLAGS.includes(name)) return show(overview());
  if (name === "--version" || name === "-v") return show(version);

  const entry = Object.hasOwn(COMMANDS, name) ? COMMANDS[name] : undefined;
  if (!entry) {
    const kind = name.startsWith("-") ? "option" : "command";
    throw usageError("unknown_command", `Unknown ${kind} "${name}".`, "See `pdesk --help`.");
  }
  const { default: command } = await entry.load();
  return rest.some((word) => HELP_FLAGS.includes(word)) ? show(await command.help()) : command.run(rest);
}

function show(text: string): ExitCode {
  print(text);
  return EXIT.done;
}

function overview(): string {
  const groups = Map.groupBy(Object.entries(COMMANDS), ([, entry]) => entry.group);
  return [
    `pdesk ${version}: can a coding agent build a working integration from your API docs?`,
    ...[...groups].map(([group, entries]) =>
      [group, ...entries.map(([name, { summary }]) => `  ${name.padEnd(8)} ${summary}`)].join("\n"),
    ),
    "Example\n  pdesk serve --docs-mode html    # then let an agent build\n  pdesk score html-only.log",
    "`pdesk COMMAND --help` lists a command's options.",
  ].join("\n\n");
}

function report(thrown: unknown): ExitCode {
  // Where clean-up failed too, the first error is the cause.
  if (thrown instanceof SuppressedError) return report(thrown.suppressed);
  const error = isDiskFault(thrown) ? writeError(Object(thrown).path ?? "a file", thrown) : thrown;
  if (error instanceof PdeskError) {
    tell(`pdesk: ${error.message} ${error.remedy}`);
    return error.exitCode;
  }
  tell(`pdesk: Unexpected error: ${reasonOf(error)}. Set PDESK_DEBUG=1 to see where it came from.`);
  if (process.env.PDESK_DEBUG) for (const line of Bun.inspect(error).split("\n")) tell(line);
  return EXIT.environment;
}
