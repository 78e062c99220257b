import type { ReactNode } from "react";
import type { EntrantReport } from "@/api/schema";
import { type Range, range, UNKNOWN, whole } from "@/format";
import { bare, knownIn, type Metric, read } from "@/metrics";
import { type Column, Stacked } from "@/ui/Table";

export const RANK: Column<Pick<EntrantReport, "rank">> = {
  title: "#",
  cell: ({ rank }) => <span className="muted figure">{rank ?? UNKNOWN}</span>,
};

export const headed = ({ label, meaning, unit }: Metric) => ({
  title: label,
  hint: meaning ? `${meaning}${unit && ` (${unit})`}` : undefined,
});

type Part<Row> = (row: Row) => ReactNode;
/** Where a figure has more to say than its interval or range. */
export type Extras<Row> = Record<string, { before?: Part<Row>; below?: Part<Row> }>;

/** A column for each metric that is known for some row. */
export function metricColumns<Row>(
  metrics: readonly Metric[],
  rows: readonly Row[],
  extras: Extras<Row> = {},
): Column<Row>[] {
  return knownIn(rows, metrics).map((metric) => ({
    ...headed(metric),
    kind: "number",
    cell(row) {
      const { before, below } = extras[metric.key] ?? {};
      const figure = bare(metric)(read(row, metric.key));
      return (
        <Stacked below={below?.(row) || bounds(metric, row)}>
          {before?.(row)}
          {metric.key === "score" ? <strong>{figure}</strong> : figure}
        </Stacked>
      );
    },
  }));
}

/** A unit that both ends share is written once. */
const bounds = (metric: Metric, row: unknown) =>
  range(
    read<Range>(row, metric.bounds),
    metric.format === "points" ? whole : bare(metric),
  )?.replace(/ (m?s)(–.* \1)$/, "$2");
