import { RotateCcw } from "lucide-react";
import type { WeightsOutput } from "@/api/schema";
import { share } from "@/format";
import { useAddress } from "@/useAddress";
import { useDelayed } from "@/useDelayed";
import { PART_NAMES, PARTS, useChosenWeights } from "@/views/run/weights";
import "./WeightSliders.css";

/** Only their proportions count, so 0.35, 0.15 and 0.5 sit where 35, 15 and 50 do. */
function onSliders(weights: WeightsOutput): WeightsOutput {
  if (PARTS.every((part) => Number.isInteger(weights[part]) && weights[part] <= 100))
    return weights;
  return asPercent(weights);
}

function asPercent({ tps, ttft, quality }: WeightsOutput): WeightsOutput {
  const percent = (weight: number) => Math.round((100 * weight) / (tps + ttft + quality));
  return { tps: percent(tps), ttft: percent(ttft), quality: percent(quality) };
}

export function WeightSliders({ planned }: { planned: WeightsOutput }) {
  const address = useAddress();
  const chosen = useChosenWeights();
  const [weights, setWeights] = useDelayed(
    chosen ? onSliders(chosen) : asPercent(planned),
    address.change,
  );
  const total = weights.tps + weights.ttft + weights.quality;

  function drag(next: WeightsOutput) {
    if (PARTS.some((part) => next[part] > 0)) setWeights(next);
  }

  return (
    <fieldset className="weights" aria-label="Weights of the Score">
      <span className="muted small">Weights</span>
      {PARTS.map((part) => (
        <label key={part} className={`part-${part}`}>
          <span className="weight-name">{PART_NAMES[part]}</span>
          <input
            type="range"
            aria-label={`${PART_NAMES[part]} weight`}
            aria-valuetext={share(weights[part] / total)}
            max={100}
            value={weights[part]}
            onChange={(event) => drag({ ...weights, [part]: event.target.valueAsNumber })}
          />
          <span className="figure">{share(weights[part] / total)}</span>
        </label>
      ))}
      <button
        type="button"
        className="button quiet"
        disabled={!chosen}
        onClick={() => address.change({ tps: null, ttft: null, quality: null })}
      >
        <RotateCcw /> Reset
      </button>
    </fieldset>
  );
}
