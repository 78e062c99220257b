import type { Marks } from "@/api/schema";

export const CRITERIA: readonly (keyof Marks)[] = [
  "accuracy",
  "clarity",
  "depth",
  "concision",
  "examples",
];
