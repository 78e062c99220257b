import { CartesianGrid, Line, LineChart, ReferenceLine, Tooltip, XAxis, YAxis } from "recharts";
import type { EntrantReport } from "@/api/schema";
import { EntrantName, useLooks } from "@/entrants/EntrantName";
import { Mark } from "@/entrants/Mark";
import { whole } from "@/format";
import { type Metric, read, STEP, withUnit } from "@/metrics";
import { AXIS, AXIS_TITLE, Tip, TipRow } from "./parts";

type Props = { entrants: readonly EntrantReport[]; metric: Metric };

export default function SweepChart({ entrants, metric }: Props) {
  const looks = useLooks();
  const format = withUnit(metric);
  const max = metric.format === "percent" ? 1 : undefined;
  const lengths = new Set(
    entrants.flatMap(({ sweep }) => sweep?.steps.map((step) => step.ctx) ?? []),
  );
  const data = [...lengths].sort((a, b) => a - b).map((ctx) => ({ ctx }));
  const valueAt = ({ sweep }: EntrantReport, ctx: number) =>
    read(
      sweep?.steps.find((step) => step.ctx === ctx),
      metric.key,
    );
  const endingAt = Map.groupBy(entrants, ({ sweep }) => sweep?.usable_ctx);

  return (
    <LineChart
      responsive
      width="100%"
      height={220}
      data={data}
      aria-label={metric.label}
      margin={{ top: 10, right: 8, bottom: 16, left: 0 }}
    >
      <CartesianGrid stroke="var(--line)" vertical={false} />
      <XAxis
        {...AXIS}
        dataKey="ctx"
        tickFormatter={whole}
        padding={{ left: 16, right: 20 }}
        label={{
          ...AXIS_TITLE,
          value: `${STEP.ctx.label}, ${STEP.ctx.unit}`,
          position: "insideBottom",
          offset: -10,
        }}
      />
      <YAxis
        {...AXIS}
        axisLine={false}
        domain={[0, max ?? "auto"]}
        width={78}
        tickFormatter={(value) => (value ? format(value).replaceAll(" ", "\u00a0") : "0")}
      />
      <Tooltip
        isAnimationActive={false}
        cursor={{ stroke: "var(--line-strong)" }}
        content={({ label }) => (
          <Tip title={`${STEP.ctx.label} ${whole(Number(label))}`}>
            {entrants.map((entrant) => (
              <TipRow key={entrant.name} label={<EntrantName name={entrant.name} />}>
                {format(valueAt(entrant, Number(label)))}
              </TipRow>
            ))}
          </Tip>
        )}
      />
      {[...endingAt].flatMap(([ctx, ending]) =>
        // Lines at one length take turns along it.
        ending.map(
          ({ name }, turn) =>
            ctx && (
              <ReferenceLine
                key={name}
                x={ctx}
                className="usable-length"
                stroke={looks(name).color}
                strokeWidth={1.5}
                strokeDasharray={`5 ${8 * ending.length - 5}`}
                strokeDashoffset={8 * turn}
              />
            ),
        ),
      )}
      {entrants.map((entrant) => (
        <Line
          key={entrant.name}
          dataKey={({ ctx }) => valueAt(entrant, ctx)}
          stroke={looks(entrant.name).color}
          strokeWidth={2}
          isAnimationActive={false}
          activeDot={false}
          dot={({ cx, cy, index }) => (
            <Mark key={index} look={looks(entrant.name)} cx={cx} cy={cy} />
          )}
        />
      ))}
    </LineChart>
  );
}
