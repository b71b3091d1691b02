export { fail, failUnseen, pass, undetermined, type Verdict as Finding } from "../verdict.ts";
