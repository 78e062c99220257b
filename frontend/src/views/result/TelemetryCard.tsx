import type { EntrantReport, TelemetrySummary, Usage } from "@/api/schema";
import { GPU_GAUGES, gaugeName } from "@/entrants/gauges";
import { counted, type Format } from "@/format";
import { HOST, read, shownIn, withUnit } from "@/metrics";
import { Stacked } from "@/ui/Table";
import { EntrantTable } from "./EntrantTable";

type Pick = (telemetry: TelemetrySummary) => Usage | null | undefined;

export function TelemetryCard({ entrants }: { entrants: readonly EntrantReport[] }) {
  const watched = entrants.filter(({ telemetry }) => telemetry);
  const gpus = [
    ...new Set(watched.flatMap(({ telemetry }) => telemetry?.gpus.map(({ index }) => index) ?? [])),
  ];

  function column(title: string, format: Format, pick: Pick) {
    const usageOf = ({ telemetry }: EntrantReport) => telemetry && pick(telemetry);
    const cell = (entrant: EntrantReport) => {
      const usage = usageOf(entrant);
      return (
        <div title={usage ? counted(usage.samples, "reading") : undefined}>
          <Stacked below={usage && `peak ${format(usage.peak)}`}>{format(usage?.average)}</Stacked>
        </div>
      );
    };
    return watched.some(usageOf) && { title, cell };
  }

  return (
    <EntrantTable
      title="Telemetry"
      hint={`Average and peak of the whole machine while each entrant worked, without the judge's share.${
        watched.some(({ telemetry }) => telemetry?.shared)
          ? " The entrants were loaded side by side, so memory and power are everyone's together."
          : ""
      }`}
      entrants={watched}
      columns={[
        ...gpus.flatMap((index) =>
          GPU_GAUGES.map((metric) =>
            column(gaugeName(metric, index, gpus.length), withUnit(metric), (telemetry) =>
              read<Usage>(
                telemetry.gpus.find((gpu) => gpu.index === index),
                metric.key,
              ),
            ),
          ),
        ),
        ...shownIn("telemetry", HOST).map((metric) =>
          column(metric.label, withUnit(metric), (telemetry) => {
            const usage = read<Usage>(telemetry, metric.key);
            return usage?.peak ? usage : null;
          }),
        ),
      ]}
    />
  );
}
