import { celsius, percent, size, watts } from "@/format";

export const GPU_GAUGES = [
  { name: "use", field: "utilization", format: percent },
  { name: "memory", field: "memory_used_bytes", format: size },
  { name: "power", field: "power_watts", format: watts },
  { name: "temperature", field: "temperature_c", format: celsius },
] as const;

export const gpuName = (index: number, count: number) => (count > 1 ? `GPU ${index}` : "GPU");
