/**
 * Source text for a page to run. The folder `in-page` is type-checked apart, behind this file,
 * because the DOM's types cannot share a program with Bun's.
 */
export const SCRIPTS: {
  /** For every new document. */
  install: string;
  /** Gives a `FrameView`. */
  read: string;
  /** Gives the elements of the latest reading, by the index of the control. */
  elements: string;
  /** Gives a `Pulse`. */
  pulse: string;
};
