/** What reading a run's files found amiss, short of an error. show/experiment/warnings.ts words each. */
export type ReadWarning =
  | { code: "cut_off_row"; place: string }
  | { code: "partial_rewards"; path: string; unit: "row" | "trial"; count: number }
  | { code: "repeated_rows"; places: string[] }
  | { code: "names_differ_in_case"; of: "task" | "arm"; names: string[] }
  | { code: "not_shards"; folders: string[] }
  | { code: "copied_run"; path: string; original: string }
  /** One that `pdesk run` gave at its start, as `experiment.json` stores it. */
  | { code: "stored"; text: string }
  | { code: "harbor_stand_in"; job: string; agent: string }
  | { code: "harbor_versions"; job: string; agent: string; versions: string[] }
  /** `error` is the message of the transcript reader's error. */
  | { code: "harbor_trajectory"; error: string };
