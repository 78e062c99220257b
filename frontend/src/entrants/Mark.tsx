import type { Look } from "./looks";

type Props = { look: Look; cx?: number; cy?: number; scale?: number };

/** An entrant's shape, inside an SVG. A chart passes no position for a missing value. */
export function Mark({ look: { color, shape, hollow }, cx, cy, scale = 1 }: Props) {
  if (cx == null || cy == null) return null;
  return (
    <g transform={`translate(${cx} ${cy}) scale(${scale})`}>
      <path d={shape} fill={color} stroke={color} strokeWidth={hollow ? 1.2 : 0} />
      {hollow && <path d={shape} fill="var(--surface)" transform="scale(0.55)" />}
    </g>
  );
}
