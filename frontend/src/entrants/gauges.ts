import { GPU, type Metric, shownIn } from "@/metrics";

export const GPU_GAUGES = shownIn("telemetry", GPU);

export const gaugeName = ({ label }: Metric, index: number, count: number) =>
  count > 1 ? label.replace("GPU", `GPU ${index}`) : label;
