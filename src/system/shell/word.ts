/** Quotes a word for the shell, if the shell would act on any of it. */
export { quote as shellWord } from "shlex";
