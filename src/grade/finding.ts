export { fail, undetermined, type Verdict as Finding } from "./verdict.ts";
