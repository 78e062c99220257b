import type { WeightsOutput } from "@/api/schema";
import { ENTRANT } from "@/metrics";
import { useAddress } from "@/useAddress";

export const PART_NAMES = {
  tps: ENTRANT.tps.label,
  ttft: ENTRANT.ttft_ms.label,
  quality: ENTRANT.quality.label,
};
export const PARTS = ["tps", "ttft", "quality"] as const;

/** The weights in the URL, if the sliders have been moved. */
export function useChosenWeights(): WeightsOutput | undefined {
  const { get } = useAddress();
  if (!PARTS.every(get)) return undefined;
  return { tps: Number(get("tps")), ttft: Number(get("ttft")), quality: Number(get("quality")) };
}
