import type { EntrantReport } from "@/api/schema";
import { RangeBars } from "@/charts/RangeBars";
import type { Range } from "@/format";
import { ENTRANT, read, withUnit } from "@/metrics";
import { Card } from "@/ui/Card";

const CHARTS = [
  { metric: ENTRANT.tps, better: "Longer" },
  { metric: ENTRANT.ttft_ms, better: "Shorter" },
];

export function Speeds({ entrants }: { entrants: readonly EntrantReport[] }) {
  const timed = entrants.filter(({ tps, ttft_ms }) => tps ?? ttft_ms);
  if (!timed.length) return null;
  return (
    <div className="columns">
      {CHARTS.map(({ metric, better }) => (
        <Card
          key={metric.key}
          title={metric.label}
          hint={`${metric.meaning} ${better} is better. Whiskers span the probes.`}
        >
          <RangeBars
            format={withUnit(metric)}
            bars={timed.map((entrant) => ({
              name: entrant.name,
              value: read(entrant, metric.key) ?? null,
              range: read<Range>(entrant, metric.bounds) ?? null,
            }))}
          />
        </Card>
      ))}
    </div>
  );
}
