/** What figures are called and how they are spelled. `npm run metrics` writes metrics.json. */

import * as format from "@/format";
import tables from "./metrics.json";

export type Metric = {
  key: string;
  label: string;
  unit: string;
  meaning: string;
  bounds: string;
  format: string;
  tables: readonly string[];
};

export const { ENTRANT, STEP, GPU, HOST, VERDICTS } = tables;

/** By their names in bakeoff/records/figures.py. */
const FORMATS: Record<string, format.Format> = {
  number: format.number,
  whole: format.whole,
  count: format.whole,
  points: format.points,
  seconds: format.seconds,
  milliseconds: format.milliseconds,
  size: format.size,
  percent: format.share,
  joules: format.joules,
};

export const bare = (metric: Metric) => FORMATS[metric.format] ?? format.number;

export const withUnit =
  (metric: Metric): format.Format =>
  (value) =>
    value == null
      ? format.UNKNOWN
      : `${bare(metric)(value)} ${metric.unit}`.trim().replace(" %", "%");

export const read = <Value = number>(record: unknown, key: string) =>
  key.split(".").reduce((inner, name) => Object(inner)[name], record) as Value | null | undefined;

export const shownIn = (table: string, metrics: Record<string, Metric> = ENTRANT) =>
  Object.values(metrics).filter(({ tables }) => tables.includes(table));

export const knownIn = (records: readonly unknown[], metrics: readonly Metric[]) =>
  metrics.filter(({ key }) => records.some((record) => read(record, key) != null));
