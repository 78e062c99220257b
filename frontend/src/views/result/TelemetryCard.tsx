import type { EntrantReport, TelemetrySummary, Usage } from "@/api/schema";
import { GPU_GAUGES, gpuName } from "@/entrants/gauges";
import { counted, type Format, percent, size } from "@/format";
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
          GPU_GAUGES.map(({ name, field, format }) =>
            column(
              `${gpuName(index, gpus.length)} ${name}`,
              format,
              (telemetry) => telemetry.gpus.find((gpu) => gpu.index === index)?.[field],
            ),
          ),
        ),
        column("CPU", percent, ({ cpu }) => cpu),
        column("RAM", size, ({ ram_used_bytes }) => ram_used_bytes),
        column("Swap", size, ({ swap_used_bytes: swap }) => (swap?.peak ? swap : null)),
      ]}
    />
  );
}
