import type { Child } from "hono/jsx";
import type { Side } from "../../score/experiment/matchup.ts";
import { readDocsMap } from "../experiment/read-docs-map.ts";
import { DocsMapView } from "./docs-map.tsx";
import { Fold, type Links, type Part } from "./frame.tsx";
import { GridView } from "./grid.tsx";
import type { Grid } from "./listed-attempts.ts";
import { TermList } from "./terms.tsx";

/** The parts that the pages of `report`, `compare` and `score` share. Each is left out where it has nothing to show. */
export function gridPart(grid: Grid, links: Links, below?: Child): Part[] {
  const content = (
    <>
      <GridView grid={grid} link={links.view} />
      {links.shortfall}
      {below}
    </>
  );
  return grid.rows.length > 0 ? [{ id: "attempts", name: "Attempts", title: "Every attempt", content }] : [];
}

export function docsPart(sides: readonly Side[]): Part[] {
  const map = readDocsMap(sides);
  return map
    ? [{ id: "docs", name: "Docs", title: "What the agents read", content: <DocsMapView map={map} /> }]
    : [];
}

export function detailsPart(folds: Child): Part {
  const content = (
    <>
      {folds}
      <Fold title="Words on this page">
        <TermList />
      </Fold>
    </>
  );
  return { id: "details", name: "Details", title: "Statistics and caveats", content };
}
