import type { JSX } from "hono/jsx/jsx-runtime";
import type { Range } from "../../record/formats/figures.ts";
import type { ArmReport } from "../../score/experiment/report-format.ts";
import { FIGURES } from "../../score/measures.ts";
import { shownKs } from "../experiment/report-sections.ts";
import { rateCell } from "../figure-cells.ts";
import { FIGURE_WORDS } from "../measures.ts";
import { NOT_AVAILABLE } from "../score-cells.ts";
import { rangeText } from "../shares.ts";
import { BarChart } from "./charts.tsx";

export function PassHatKCharts({ arms }: { arms: readonly ArmReport[] }): JSX.Element {
  const ks = shownKs(arms);
  const open = arms.some(({ undetermined }) => undetermined > 0);
  const series: [string, string][] = [["Every one of k attempts passes", "blue"]];
  if (open) series.push(["If undetermined attempts pass", "pale"]);
  return (
    <div class="columns">
      {arms.map(({ name, passHatKRange }) => {
        const bars = ks.map((k) => {
          const range = passHatKRange[k];
          const parts = range && [range.low, range.high - range.low].slice(0, series.length);
          const values = parts?.map((share) => Math.round(1000 * share) / 10) ?? null;
          return { label: `pass^${k}`, values, caption: rateCell(range) };
        });
        return <BarChart title={name} scale={100} {...{ series, bars }} />;
      })}
    </div>
  );
}

interface Strip {
  label: string;
  /** Null where there is no evidence, which is not drawn as zero. */
  marks: { line: Range; box: Range; tick?: number } | null;
  caption: string;
  detail?: string | null;
}

interface StripChartProps {
  title: string;
  note: string;
  /** The value at the right end, as a number and as shown. The left end is 0. */
  end: [number, string];
  strips: Strip[];
}

/** Ranges on one scale. */
function StripChart({ title, note, end: [full, fullText], strips }: StripChartProps): JSX.Element {
  const across = (value: number): string => `${((100 * value) / full).toFixed(2)}%`;
  const place = ({ low, high }: Range): string => `left:${across(low)};width:${across(high - low)}`;
  return (
    <figure class="chart">
      <figcaption>{title}</figcaption>
      <p class="legend">
        <span>{note}</span>
      </p>
      <div class="bars">
        {strips.map(({ label, marks, caption, detail }) => (
          <>
            <span class="label">{label}</span>
            <span class="strip" role="img" aria-label={`${label}: ${caption}`}>
              {marks && <i class="whisker" style={place(marks.line)} />}
              {marks && (
                <i class={marks.tick === undefined ? "box blue" : "box pale"} style={place(marks.box)} />
              )}
              {marks?.tick !== undefined && <i class="tick" style={`left:${across(marks.tick)}`} />}
            </span>
            <span class="value">
              {caption}
              {detail && <small>{detail}</small>}
            </span>
          </>
        ))}
        <span />
        <span class="ends">
          <span>0</span>
          <span>{fullText}</span>
        </span>
      </div>
    </figure>
  );
}

export function RateChart({
  title,
  arms,
}: {
  title: string;
  arms: readonly Pick<ArmReport, "name" | "passHatKRange" | "rateInterval">[];
}): JSX.Element {
  const strips = arms.map(({ name, passHatKRange: { 1: rate }, rateInterval }) => ({
    label: name,
    marks: rate && rateInterval ? { line: rateInterval, box: rate } : null,
    caption: rate ? rangeText(rate) : NOT_AVAILABLE,
    detail: rateInterval && `(${rangeText(rateInterval)})`,
  }));
  return (
    <StripChart
      title={title}
      note="The line, and the range in brackets, is the 95% interval."
      end={[1, "100%"]}
      strips={strips}
    />
  );
}

export function SpreadCharts({ arms }: { arms: readonly ArmReport[] }): JSX.Element {
  return (
    <div class="columns">
      {FIGURES.filter(({ key }) => FIGURE_WORDS[key].charted).map(({ key }) => {
        const { title, show } = FIGURE_WORDS[key];
        const most = Math.max(...arms.map(({ columns }) => columns[key]?.max ?? 0));
        const strips = arms.map(({ name, columns: { [key]: spread } }) => ({
          label: name,
          marks: spread && {
            line: { low: spread.min, high: spread.max },
            box: { low: spread.q1, high: spread.q3 },
            tick: spread.median,
          },
          caption: spread ? `mean ${show(spread.mean)}` : NOT_AVAILABLE,
        }));
        const note = "The marks are the median, the middle half, and the lowest to the highest.";
        return most > 0 && <StripChart end={[most, show(most)]} {...{ title, note, strips }} />;
      })}
    </div>
  );
}
