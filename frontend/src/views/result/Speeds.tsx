import type { EntrantReport } from "@/api/schema";
import { RangeBars } from "@/charts/RangeBars";
import { milliseconds, rate } from "@/format";
import { Card } from "@/ui/Card";

export function Speeds({ entrants }: { entrants: readonly EntrantReport[] }) {
  const timed = entrants.filter(({ tps, ttft_ms }) => tps ?? ttft_ms);
  if (!timed.length) return null;
  return (
    <div className="columns">
      <Card title="Tokens per second" hint="Longer is better. Whiskers span the probes.">
        <RangeBars
          format={rate}
          bars={timed.map(({ name, tps, tps_spread }) => ({ name, value: tps, range: tps_spread }))}
        />
      </Card>
      <Card title="Time to first token" hint="Shorter is better. Whiskers span the probes.">
        <RangeBars
          format={milliseconds}
          bars={timed.map(({ name, ttft_ms, ttft_spread }) => ({
            name,
            value: ttft_ms,
            range: ttft_spread,
          }))}
        />
      </Card>
    </div>
  );
}
