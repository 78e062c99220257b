import { Check, X } from "lucide-react";
import type { Cell } from "@/api/schema";
import { UNKNOWN, whole } from "@/format";
import type { Tone } from "@/ui/Badge";

export const FLAGS: Record<Cell["flags"][number], string> = {
  not_asked: "Not asked",
  failed: "Request failed",
  ungraded: "Ungraded",
  unsure: "Unsure, so not counted as right",
  empty: "Empty",
  cut_off: "Cut off",
  repeated: "Repeats itself",
  ran_out_thinking: "Ran out while thinking",
  too_slow: "Too slow",
  reused: "Reused",
  partly_right: "Partly right",
  disputed: "Graders disagree",
};

export function gradeTone({ grade, flags }: Cell): Tone {
  if (grade === null) return "neutral";
  if (grade < 50) return "bad";
  return grade < 75 || flags.includes("partly_right") ? "warn" : "good";
}

export function Grade({ cell: { grade } }: { cell: Cell }) {
  if (grade === null) return UNKNOWN;
  if (grade === 100) return <Check />;
  return grade === 0 ? <X /> : whole(grade);
}
