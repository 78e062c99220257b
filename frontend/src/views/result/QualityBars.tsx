import type { EntrantReport } from "@/api/schema";
import { RangeBars } from "@/charts/RangeBars";
import { points } from "@/format";

type Graded = Pick<EntrantReport, "name" | "quality" | "quality_interval">;

export function QualityBars({ entrants }: { entrants: readonly Graded[] }) {
  return (
    <RangeBars
      max={100}
      format={points}
      bars={entrants.map(({ name, quality, quality_interval }) => ({
        name,
        value: quality,
        range: quality_interval,
      }))}
    />
  );
}
