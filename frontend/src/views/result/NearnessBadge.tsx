import type { Closeness } from "@/api/schema";
import { Badge, type Tone } from "@/ui/Badge";

const NEARNESS: Record<Closeness["outcome"], [string, Tone]> = {
  close_enough: ["Close enough", "good"],
  too_few_cases: ["Too few cases to say", "warn"],
  not_close_enough: ["Not close enough", "bad"],
};

export function NearnessBadge({ outcome }: { outcome: Closeness["outcome"] }) {
  const [label, tone] = NEARNESS[outcome];
  return <Badge tone={tone}>{label}</Badge>;
}
