import type { Status } from "@/api/runs";
import type { EntrantReport, InstalledModel } from "@/api/schema";
import { heading, UNKNOWN } from "@/format";
import { Badge, type Tone } from "@/ui/Badge";

type Verdict = NonNullable<EntrantReport["verdict"]>;

const VERDICT_TONES: Record<Verdict, Tone> = {
  EXCELLENT: "good",
  GOOD: "accent",
  MARGINAL: "warn",
  "NOT RECOMMENDED": "bad",
};

const STATUS_TONES: Record<Status | EntrantReport["status"], Tone> = {
  queued: "neutral",
  waiting: "neutral",
  running: "accent",
  done: "good",
  incomplete: "warn",
  interrupted: "warn",
  dropped: "neutral",
  cancelled: "neutral",
  failed: "bad",
};

/** A limit of the user's that is broken stands where the verdict would. */
export function VerdictBadge({
  verdict,
  broken,
}: {
  verdict: Verdict | null;
  broken?: string | null;
}) {
  if (broken) return <Badge tone="bad">{broken}</Badge>;
  return verdict ? <Badge tone={VERDICT_TONES[verdict]}>{verdict}</Badge> : UNKNOWN;
}

export function StatusBadge({ status }: { status: keyof typeof STATUS_TONES }) {
  return <Badge tone={STATUS_TONES[status]}>{heading(status)}</Badge>;
}

const FITS: Record<NonNullable<InstalledModel["fit"]>, [string, Tone]> = {
  gpu: ["Fits the GPU", "good"],
  cpu: ["Fits in RAM", "good"],
  partly: ["Partly on the CPU", "warn"],
  too_large: ["Too large", "bad"],
};

export function FitBadge({ fit }: { fit: InstalledModel["fit"] }) {
  return fit && <Badge tone={FITS[fit][1]}>{FITS[fit][0]}</Badge>;
}
