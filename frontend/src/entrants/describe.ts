import type { Machine, ModelInfo } from "@/api/schema";
import { capacity, joined, size } from "@/format";

export const describeGpus = ({ gpus }: Machine) =>
  gpus
    .map((gpu) => (gpu.memory_bytes ? `${gpu.name} (${capacity(gpu.memory_bytes)})` : gpu.name))
    .join(", ") || "No GPU";

export const describeModel = (model: ModelInfo) =>
  joined(
    model.parameter_size,
    model.quantization,
    model.size_bytes != null && size(model.size_bytes),
  );
