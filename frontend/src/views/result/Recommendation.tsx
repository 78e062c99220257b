import { Gauge, Medal, Sparkles } from "lucide-react";
import { isActive } from "@/api/runs";
import type { Report } from "@/api/schema";
import { EntrantName } from "@/entrants/EntrantName";
import { milliseconds, points, rate, seconds, size } from "@/format";
import { ENTRANT } from "@/metrics";
import { Badge, type Tone } from "@/ui/Badge";
import { Facts } from "@/ui/Facts";
import { Prose } from "@/ui/Prose";
import { NearnessBadge } from "./NearnessBadge";
import "./Recommendation.css";

const OUTCOMES: Record<Report["recommendation"]["outcome"], [string, Tone]> = {
  recommended: ["Recommendation", "good"],
  none_good_enough: ["None is good enough", "warn"],
  fastest: ["Speed only", "accent"],
  context: ["Usable context", "accent"],
  nothing: ["No result", "neutral"],
};

const AWARDS = [
  { key: "best_score", title: "Best Score", Icon: Medal, field: "score", format: points },
  { key: "best_answers", title: "Best answers", Icon: Sparkles, field: "quality", format: points },
  { key: "fastest", title: "Fastest", Icon: Gauge, field: "tps", format: rate },
] as const;

export function Recommendation({ report }: { report: Report }) {
  const { recommendation: advice, entrants } = report;
  const [label, tone] = isActive(report.status) ? ["So far", "neutral"] : OUTCOMES[advice.outcome];
  // With a reference, the heading is about that, and not about a rival.
  const certainty = advice.closeness ? null : advice.certainty;
  const featured = entrants.find(({ name }) => name === (advice.pick ?? advice.closest));
  const contested =
    !report.plan.sweep &&
    entrants.filter(({ rank, name }) => rank && name !== report.reference).length > 1;
  const awards = AWARDS.flatMap((award) => {
    const winner = entrants.find(({ name }) => name === advice[award.key]);
    if (!winner || !contested) return [];
    const best = award.format(winner[award.field]);
    const level = entrants.filter((each) => each.rank && each[award.field] === winner[award.field]);
    return { ...award, best, level };
  });
  // The awards beside the text say the same as that sentence.
  const details = advice.details.filter(
    (detail) => !awards.some(({ title }) => detail.startsWith(`${title}: `)),
  );

  return (
    <section
      className={`card recommendation tone-${advice.closeness === "too_few_cases" ? "warn" : tone}`}
      aria-label="Recommendation"
    >
      <div className="stack tight recommendation-text">
        <div className="row">
          <span className="recommendation-label">{label}</span>
          {advice.closeness && <NearnessBadge outcome={advice.closeness} />}
          {certainty === "clear" && <Badge tone="good">Clearly better</Badge>}
          {certainty === "quicker" && <Badge tone="good">Quicker, and no worse here</Badge>}
          {certainty === "too_close" && <Badge tone="warn">Too close to call</Badge>}
          {advice.incomplete && !isActive(report.status) && <Badge tone="warn">Incomplete</Badge>}
        </div>
        <h2>{advice.sentence}</h2>
        {details.map((detail) => (
          <p key={detail} className="muted">
            <Prose text={detail} />
          </p>
        ))}
        {featured && !report.plan.sweep && (
          <Facts
            large
            facts={{
              [ENTRANT.score.label]: advice.basis === "score" && points(featured.score),
              [ENTRANT.quality.label]: featured.quality !== null && points(featured.quality),
              [`${ENTRANT.wait_s.label}, for one user`]:
                featured.wait_s && seconds(featured.wait_s),
              [ENTRANT.tps.label]: featured.tps && rate(featured.tps),
              [ENTRANT.ttft_ms.label]: featured.ttft_ms && milliseconds(featured.ttft_ms),
              [ENTRANT.memory_bytes.label]: featured.memory_bytes && size(featured.memory_bytes),
            }}
          />
        )}
      </div>
      {awards.length > 0 && (
        <dl className="awards">
          {awards.map(({ title, Icon, best, level }) => (
            <div key={title}>
              <dt>
                <Icon /> {title}
              </dt>
              <dd>
                <div className="stack tight">
                  {level.map(({ name }) => (
                    <EntrantName key={name} name={name} />
                  ))}
                </div>
                <span className="muted figure">{best}</span>
              </dd>
            </div>
          ))}
        </dl>
      )}
    </section>
  );
}
