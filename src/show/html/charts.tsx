import type { JSX } from "hono/jsx/jsx-runtime";
import { grouped } from "../../system/text/plural.ts";
import { rowsWithLog } from "../log-sections.ts";
import { atLeast, labelOf, NOT_AVAILABLE } from "../score-cells.ts";
import type { ScoreRow } from "../score-result.ts";

interface Bar {
  label: string;
  /** One for each series. Null where there is no evidence, which is not drawn as zero. */
  values: number[] | null;
  caption: string;
}

interface ChartProps {
  title: string;
  series: [name: string, colour: string][];
  bars: Bar[];
  /** The value of a full bar, where several charts share a scale. */
  scale?: number;
}

const sum = (values: readonly number[] | null): number => values?.reduce((a, b) => a + b, 0) ?? 0;

/** Stacked bars in plain elements, so that they need no script, reflow on a phone and can be read aloud. */
export function BarChart({ title, series, bars, scale }: ChartProps): JSX.Element {
  const full = scale ?? Math.max(1, ...bars.map(({ values }) => sum(values)));
  return (
    <figure class="chart">
      <figcaption>{title}</figcaption>
      <Legend series={series} />
      <div class="bars">
        {bars.map(({ label, values, caption }) => (
          <>
            <span class="label">{label}</span>
            <span
              class="bar"
              role="img"
              aria-label={
                values?.map((value, at) => `${series[at]?.[0]} ${grouped(value)}`).join(", ") ?? NOT_AVAILABLE
              }
            >
              {values?.map(
                (value, at) =>
                  value > 0 && (
                    <span
                      class={series[at]?.[1]}
                      style={`width:${((100 * value) / full).toFixed(2)}%`}
                      title={`${series[at]?.[0]}: ${grouped(value)}`}
                    />
                  ),
              )}
            </span>
            <span class="value">{caption}</span>
          </>
        ))}
      </div>
    </figure>
  );
}

function Legend({ series }: Pick<ChartProps, "series">): JSX.Element {
  return (
    <p class="legend">
      {series.map(([name, colour]) => (
        <span>
          <i class={colour} />
          {name}
        </span>
      ))}
    </p>
  );
}

export function TokensChart({ rows }: { rows: readonly ScoreRow[] }): JSX.Element {
  const bars = rows.map((row): Bar => {
    const { tokens } = row;
    return {
      label: labelOf(row, rows),
      values: tokens && [tokens.input, tokens.cacheWrite, tokens.cacheRead, tokens.output],
      caption: tokens ? atLeast(tokens.lowerBound, grouped(tokens.total)) : NOT_AVAILABLE,
    };
  });
  const series: ChartProps["series"] = [
    ["Input", "blue"],
    ["Cache write", "violet"],
    ["Cache read", "pale"],
    ["Output", "amber"],
  ];
  return <BarChart title="Tokens by kind" series={series} bars={bars} />;
}

export function FetchChart({ rows: all }: { rows: readonly ScoreRow[] }): JSX.Element {
  const rows = rowsWithLog(all);
  const bars = rows.map((row): Bar => {
    const { fetches, deadEnds } = row.docs;
    return {
      label: labelOf(row, rows),
      values: [fetches - deadEnds, deadEnds],
      caption: atLeast(row.incomplete, grouped(fetches)),
    };
  });
  const series: ChartProps["series"] = [
    ["Answered", "blue"],
    ["Dead end", "amber"],
  ];
  return <BarChart title="Fetches by trial" series={series} bars={bars} />;
}
