import { EntrantName, useLooks } from "@/entrants/EntrantName";
import type { Format, Maybe, Range } from "@/format";
import "./RangeBars.css";

export type RangeBar = { name: string; value: Maybe; range?: Range | null };

type Props = { bars: readonly RangeBar[]; format: Format; max?: number };

/** A bar for each entrant, from zero, with a whisker over its range. */
export function RangeBars({ bars, format, max }: Props) {
  const looks = useLooks();
  const end = max ?? Math.max(...bars.map((bar) => bar.range?.high ?? bar.value ?? 0));
  const across = (value: number) => `${end ? (value / end) * 100 : 0}%`;
  return (
    <ul className="range-bars plain-list">
      {bars.map(({ name, value, range }) => (
        <li key={name}>
          <EntrantName name={name} oneLine />
          <div
            className="range-track"
            title={range ? `${format(range.low)} to ${format(range.high)}` : undefined}
          >
            <div
              className="range-bar"
              style={{ width: across(value ?? 0), background: looks(name).color }}
            />
            {range && (
              <div
                className="range-whisker"
                style={{ left: across(range.low), width: across(range.high - range.low) }}
              />
            )}
          </div>
          <span className="figure">{format(value)}</span>
        </li>
      ))}
    </ul>
  );
}
