/** `broken` is there but does not work; `unsupported` cannot be used on this operating system. */
export type Health = "ok" | "missing" | "broken" | "unsupported";

export interface DoctorCheck {
  id: string;
  status: Health;
  neededFor: string;
  observed: string;
  /** Null when it is `ok`. */
  remedy: string | null;
}

export interface Diagnosis {
  format: 1;
  version: string;
  system: string;
  passed: boolean;
  checks: DoctorCheck[];
}
