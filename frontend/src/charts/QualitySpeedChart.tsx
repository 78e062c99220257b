import {
  CartesianGrid,
  DefaultZIndexes,
  ErrorBar,
  Scatter,
  ScatterChart,
  Tooltip,
  usePlotArea,
  useXAxisScale,
  useYAxisScale,
  XAxis,
  YAxis,
  ZIndexLayer,
} from "recharts";
import type { EntrantReport } from "@/api/schema";
import { EntrantName, useLooks } from "@/entrants/EntrantName";
import { Mark } from "@/entrants/Mark";
import { points, range, rate } from "@/format";
import { ENTRANT } from "@/metrics";
import { AXIS, AXIS_TITLE, Legend, Tip, TipRow } from "./parts";

type Point = EntrantReport & { tps: number; quality: number };

const CHARACTER_WIDTH = 6.8;
const LINE_HEIGHT = 15;

export default function QualitySpeedChart({ entrants }: { entrants: readonly EntrantReport[] }) {
  const looks = useLooks();
  const placed = entrants.filter(
    (entrant): entrant is Point => !!entrant.tps && entrant.quality !== null,
  );
  const ticks = doublings(placed.map((point) => point.tps));
  const grades = tens(
    placed.flatMap(({ quality, quality_interval: bounds }) => [
      bounds?.low ?? quality,
      bounds?.high ?? quality,
    ]),
  );

  return (
    <>
      <ScatterChart
        responsive
        style={{ flex: "1 1 300px", minHeight: 0 }}
        aria-label="Quality against speed"
        margin={{ top: 10, right: 16, bottom: 16, left: 0 }}
      >
        <CartesianGrid stroke="var(--line)" />
        <XAxis
          {...AXIS}
          type="number"
          dataKey="tps"
          scale="log"
          ticks={ticks}
          domain={[Math.min(...ticks), Math.max(...ticks)]}
          label={{
            ...AXIS_TITLE,
            value: `${ENTRANT.tps.label}, ${ENTRANT.tps.unit} (log scale)`,
            position: "insideBottom",
            offset: -10,
          }}
        />
        <YAxis
          {...AXIS}
          type="number"
          dataKey="quality"
          domain={[Math.min(...grades), Math.max(...grades)]}
          ticks={grades}
          width={48}
          padding={{ top: 6, bottom: 6 }}
          label={{
            ...AXIS_TITLE,
            value: ENTRANT.quality.label,
            angle: -90,
            position: "insideLeft",
            offset: 8,
          }}
        />
        <Tooltip
          cursor={false}
          isAnimationActive={false}
          content={({ payload }) => <PointTip point={payload[0]?.payload} />}
        />
        {placed.map((point) => (
          <Scatter
            key={point.name}
            data={[point]}
            isAnimationActive={false}
            shape={({ cx, cy }) => <Mark look={looks(point.name)} cx={cx} cy={cy} scale={1.4} />}
          >
            <ErrorBar
              dataKey={distancesToBounds}
              direction="y"
              width={3}
              stroke={looks(point.name).color}
              strokeOpacity={0.55}
              isAnimationActive={false}
            />
          </Scatter>
        ))}
        <ZIndexLayer zIndex={DefaultZIndexes.label}>
          <Labels placed={placed} />
        </ZIndexLayer>
      </ScatterChart>
      <Legend names={placed.map((point) => point.name)} />
    </>
  );
}

const distancesToBounds = ({ quality, quality_interval: bounds }: Point) =>
  bounds ? [quality - bounds.low, bounds.high - quality] : [0, 0];

/** Powers of two that leave some room on both sides of the values. */
function doublings(values: number[]): number[] {
  const first = Math.floor(Math.log2(Math.min(...values)) - 0.15);
  const last = Math.ceil(Math.log2(Math.max(...values)) + 0.15);
  return Array.from({ length: last - first + 1 }, (_, step) => 2 ** (first + step));
}

/** Multiples of ten around the values. */
function tens(values: number[]): number[] {
  const first = Math.max(0, Math.floor(Math.min(...values) / 10 - 0.2));
  const last = Math.min(10, Math.ceil(Math.max(...values) / 10 + 0.2));
  return Array.from({ length: last - first + 1 }, (_, step) => 10 * (first + step));
}

/** Names the points, best first, wherever the name covers no other point or name. */
function Labels({ placed }: { placed: readonly Point[] }) {
  const [toX, toY, area] = [useXAxisScale(), useYAxisScale(), usePlotArea()];
  if (!toX || !toY || !area) return null;

  const spots = placed.map(({ name, tps, quality }) => ({
    name,
    x: toX(tps) ?? 0,
    y: toY(quality) ?? 0,
  }));
  const taken = spots.map(({ x, y }) => ({ left: x - 8, right: x + 8, y }));
  return spots.map(({ name, x, y }) => {
    const label = name.replace(/^[^@]*\//, "");
    const width = label.length * CHARACTER_WIDTH;
    const box = [x + 12, x - 12 - width]
      .map((left) => ({ left, right: left + width, y }))
      .filter(({ left, right }) => left > area.x && right < area.x + area.width + 12)
      .find(({ left, right }) =>
        taken.every(
          (other) =>
            other.right < left || other.left > right || Math.abs(other.y - y) > LINE_HEIGHT,
        ),
      );
    if (!box) return null;
    taken.push(box);
    const after = box.left > x;
    return (
      <text
        key={name}
        className="chart-label"
        x={after ? box.left : box.right}
        y={y + 4}
        textAnchor={after ? "start" : "end"}
      >
        {label}
      </text>
    );
  });
}

function PointTip({ point }: { point?: Point }) {
  if (!point) return null;
  return (
    <Tip title={<EntrantName name={point.name} />}>
      <TipRow label={ENTRANT.quality.label}>
        {points(point.quality)} ({range(point.quality_interval)})
      </TipRow>
      <TipRow label={ENTRANT.tps.label}>{rate(point.tps)}</TipRow>
      <TipRow label={ENTRANT.score.label}>{points(point.score)}</TipRow>
    </Tip>
  );
}
