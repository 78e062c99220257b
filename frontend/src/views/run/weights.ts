import type { WeightsOutput } from "@/api/schema";
import { useAddress } from "@/useAddress";

export const PART_NAMES = { tps: "TPS", ttft: "TTFT", quality: "Quality" };
export const PARTS = ["tps", "ttft", "quality"] as const;

/** The weights in the URL, if the sliders have been moved. */
export function useChosenWeights(): WeightsOutput | undefined {
  const { get } = useAddress();
  if (!PARTS.every(get)) return undefined;
  return { tps: Number(get("tps")), ttft: Number(get("ttft")), quality: Number(get("quality")) };
}
