import { Scale } from "lucide-react";
import { memo } from "react";
import type { Lane } from "@/api/schema";
import { EntrantName, useLooks } from "@/entrants/EntrantName";
import { heading, joined, number, whole } from "@/format";
import { Badge, type Tone } from "@/ui/Badge";
import { Bar } from "@/ui/Bar";
import { Notice } from "@/ui/Notice";
import { Prose } from "@/ui/Prose";
import type { Reply } from "./liveState";

const RESTING: Partial<Record<Lane["stage"], Tone>> = {
  waiting: "neutral",
  done: "good",
  failed: "bad",
};

export const LaneCard = memo(function LaneCard({ lane, reply }: { lane: Lane; reply?: Reply }) {
  const { entrant, stage, done, total, tps, detail } = lane;
  const looks = useLooks();
  const failed = stage === "failed";
  const name = entrant ?? "Judge";
  return (
    <section className="card lane" aria-label={name}>
      <header className="row spread">
        <h2>
          {entrant ? (
            <EntrantName name={entrant} />
          ) : (
            <span className="row">
              <Scale /> Judge
            </span>
          )}
        </h2>
        <Badge tone={RESTING[stage] ?? "accent"}>{heading(stage)}</Badge>
      </header>
      <div className="lane-figures">
        <span className="muted small figure">
          {joined(!!total && `${whole(done)} of ${whole(total)}`, !failed && detail)}
        </span>
        {tps !== null && (
          <span className="muted small">
            <strong className="figure">{number(tps)}</strong> tok/s
          </span>
        )}
      </div>
      <Bar
        label={`Progress of ${name}`}
        share={stage === "done" ? 1 : total ? done / total : 0}
        color={entrant ? looks(entrant).color : undefined}
      />
      {failed && detail && (
        <Notice tone="bad">
          <Prose text={detail} />
        </Notice>
      )}
      {reply && !failed && (
        <div className="lane-text">
          <p className="verbatim" dir="auto">
            {reply.thinking && <em className="muted">{`${reply.thinking.trim()}\n`}</em>}
            {reply.text.trimStart()}
          </p>
        </div>
      )}
    </section>
  );
});
