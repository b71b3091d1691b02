import type * as declared from "../in-page.d.ts";
import { installPulse } from "./page-pulse.ts";
import { readControls } from "./read-controls.ts";
import { readPage } from "./read-page.ts";
import { readRows } from "./read-rows.ts";

export const SCRIPTS: typeof declared.SCRIPTS = {
  install: `(${installPulse})("__pdeskPulse")`,
  read: `(window.__pdeskReading = ((page) => (${readControls})(page, (${readRows})(page)))((${readPage})())).view`,
  elements: "window.__pdeskReading.elements",
  pulse: "window.__pdeskPulse()",
};
