import { memo } from "react";
import type { Reading } from "@/api/schema";
import { Sparkline } from "@/charts/Sparkline";
import { GPU_GAUGES, gaugeName } from "@/entrants/gauges";
import { HOST, type Metric, read, withUnit } from "@/metrics";

const named = (metric: Metric) => ({ title: metric.label, format: withUnit(metric) });

export const Gauges = memo(function Gauges({ readings }: { readings: readonly Reading[] }) {
  const last = readings.at(-1);
  if (!last) return null;
  // A GPU tool may miss a turn, which must not make its panels jump in and out.
  const gpus = readings.findLast((reading) => reading.gpus.length)?.gpus ?? [];

  return (
    <section className="columns narrow gauges" aria-label="Telemetry">
      {gpus.flatMap(({ index, memory_total_bytes }) =>
        GPU_GAUGES.map((metric) => (
          <Sparkline
            key={`${index} ${metric.key}`}
            title={gaugeName(metric, index, gpus.length)}
            format={withUnit(metric)}
            max={
              metric.key === "utilization"
                ? 100
                : metric.key === "memory_used_bytes"
                  ? memory_total_bytes
                  : null
            }
            values={readings.map((reading) =>
              read(
                reading.gpus.find((gpu) => gpu.index === index),
                metric.key,
              ),
            )}
          />
        )),
      )}
      <Sparkline {...named(HOST.cpu)} max={100} values={readings.map(({ cpu }) => cpu)} />
      <Sparkline
        {...named(HOST.ram_used_bytes)}
        max={last.ram_total_bytes}
        values={readings.map(({ ram_used_bytes }) => ram_used_bytes)}
      />
      {!!last.swap_used_bytes && (
        <Sparkline
          {...named(HOST.swap_used_bytes)}
          values={readings.map(({ swap_used_bytes }) => swap_used_bytes)}
        />
      )}
    </section>
  );
});
