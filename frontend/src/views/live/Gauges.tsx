import { memo } from "react";
import type { Reading } from "@/api/schema";
import { Sparkline } from "@/charts/Sparkline";
import { GPU_GAUGES, gpuName } from "@/entrants/gauges";
import { percent, size } from "@/format";

export const Gauges = memo(function Gauges({ readings }: { readings: readonly Reading[] }) {
  const last = readings.at(-1);
  if (!last) return null;
  // A GPU tool may miss a turn, which must not make its panels jump in and out.
  const gpus = readings.findLast((reading) => reading.gpus.length)?.gpus ?? [];

  return (
    <section className="columns narrow gauges" aria-label="Telemetry">
      {gpus.flatMap(({ index, memory_total_bytes }) =>
        GPU_GAUGES.map(({ name, field, format }) => (
          <Sparkline
            key={`${index} ${name}`}
            title={`${gpuName(index, gpus.length)} ${name}`}
            format={format}
            max={
              field === "utilization"
                ? 100
                : field === "memory_used_bytes"
                  ? memory_total_bytes
                  : null
            }
            values={readings.map(
              (reading) => reading.gpus.find((gpu) => gpu.index === index)?.[field],
            )}
          />
        )),
      )}
      <Sparkline title="CPU" format={percent} max={100} values={readings.map(({ cpu }) => cpu)} />
      <Sparkline
        title="RAM"
        format={size}
        max={last.ram_total_bytes}
        values={readings.map(({ ram_used_bytes }) => ram_used_bytes)}
      />
      {!!last.swap_used_bytes && (
        <Sparkline
          title="Swap"
          format={size}
          values={readings.map(({ swap_used_bytes }) => swap_used_bytes)}
        />
      )}
    </section>
  );
});
