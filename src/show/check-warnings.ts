import type { CheckWarning } from "../record/formats/check.ts";

/** The sentence that a check's result stores and prints for a warning. */
export function checkWarningText(warning: CheckWarning): string {
  switch (warning.code) {
    case "outward_link":
      return `The link ${warning.path} leads out of the app's folder and was left out.`;
    case "secret_masked":
      return `A secret was masked in the sealed copy of ${warning.path} (${warning.names.join(", ")}).`;
    case "starter_tests_unread":
      return "The starter's own tests fail before any change, and their output names no test, so nothing shows whether the app broke one.";
    case "own_test_failed":
      return "The app's own test failed. It is reported apart, and decides no check.";
    case "no_entry_file":
      return `The app has no ${warning.file} and no build script to make it, as the brief asks. It was started another way.`;
    case "app_ended":
      return "The app ended while it was being used.";
    case "app_ended_printing":
      return `The app ended during the checks. It last printed: ${warning.lines.join(" | ")}`;
    case "script_not_loaded":
      return `The page could not load a script from ${warning.origin}.`;
    case "callback_port_taken":
      return `Another program on this machine has port ${warning.port}, so your API could not call the app there. Stop it and check again.`;
    case "old_account":
      return "The app may hold values of the account that it was built with, and this check has a new one.";
    case "certificate_refused":
      return `The app connected to ${warning.host} and sent no request, so it may not trust the sandbox's certificate.`;
    case "host_closed":
      return `The app asked for ${warning.host}, which is closed to it. If that is your API, add it to api.hosts; --allow opens any other host.`;
    case "names_api_host":
      return `${warning.file} names ${warning.host}, so the app's calls may have gone there and not through the sandbox.`;
    case "names_other_origin":
      return `No call reached the sandbox on port ${warning.port}, and ${warning.file} names ${warning.origin}, so the app's calls may have gone there.`;
    case "packages_may_call":
      return `No call reached the sandbox on port ${warning.port}, and one of the app's packages may have sent them elsewhere.`;
    case "base_url_unused": {
      const { why, variable } = warning;
      if (why.code === "host_closed") return checkWarningText(why);
      const advice = variable
        ? `The app was given ${variable}.`
        : "Name your SDK's variable in api.baseUrlVariable.";
      return `${checkWarningText(why)} ${advice}`;
    }
  }
}
