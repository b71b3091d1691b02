import { IN_CONTAINER } from "../../record/formats/harbor.ts";

/** `run` lets an agent write nowhere else. In a container it could, and only this folder reaches the verifier. */
export function instructionFor(prompt: string): string {
  return `${prompt}\n\nPut the app in the current folder, ${IN_CONTAINER.app}.`;
}
