import type { Format, Maybe } from "@/format";
import "./Sparkline.css";

type Props = { title: string; values: readonly Maybe[]; format: Format; max?: Maybe };

/** Plain SVG: the live view redraws these for hours on the machine that is being measured. */
export function Sparkline({ title, values, format, max }: Props) {
  const known = values.filter((value) => value != null);
  if (!known.length) return null;

  const peak = Math.max(...known);
  const top = max || peak * 1.15 || 1;
  const line = (known.length > 1 ? known : [peak, peak])
    .map((value, index, all) => `${(index / (all.length - 1)) * 100},${38 - (value / top) * 36}`)
    .join(" ");
  return (
    <figure className="card sparkline">
      <figcaption>
        <span className="muted small">{title}</span>
        <strong className="figure">{format(values.at(-1))}</strong>
      </figcaption>
      <svg
        viewBox="0 0 100 40"
        preserveAspectRatio="none"
        role="img"
        aria-label={`Recent peak ${format(peak)}`}
      >
        <polygon points={`0,40 ${line} 100,40`} />
        <polyline points={line} />
      </svg>
    </figure>
  );
}
