import { Gauge, Medal, Sparkles } from "lucide-react";
import { isActive } from "@/api/runs";
import type { Report } from "@/api/schema";
import { EntrantName } from "@/entrants/EntrantName";
import { milliseconds, points, rate, seconds, size } from "@/format";
import { Badge, type Tone } from "@/ui/Badge";
import { Facts } from "@/ui/Facts";
import "./Recommendation.css";

const OUTCOMES: Record<Report["recommendation"]["outcome"], [string, Tone]> = {
  recommended: ["Recommendation", "good"],
  none_good_enough: ["None is good enough", "warn"],
  fastest: ["Speed only", "accent"],
  context: ["Usable context", "accent"],
  nothing: ["No result", "neutral"],
};

export function Recommendation({ report }: { report: Report }) {
  const { recommendation: advice, entrants } = report;
  const [label, tone] = isActive(report.status) ? ["So far", "neutral"] : OUTCOMES[advice.outcome];
  const featured = entrants.find(({ name }) => name === (advice.pick ?? advice.closest));
  const awards = [
    { title: "Best Score", name: advice.best_score, Icon: Medal },
    { title: "Best answers", name: advice.best_answers, Icon: Sparkles },
    { title: "Fastest", name: advice.fastest, Icon: Gauge },
  ].flatMap(({ name, ...award }) => (name && entrants.length > 1 ? { name, ...award } : []));

  return (
    <section className={`card recommendation tone-${tone}`} aria-label="Recommendation">
      <div className="stack tight recommendation-text">
        <div className="row">
          <span className="recommendation-label">{label}</span>
          {advice.certainty === "clear" && <Badge tone="good">Clearly better</Badge>}
          {advice.certainty === "too_close" && <Badge tone="warn">Too close to call</Badge>}
          {advice.incomplete && <Badge tone="warn">Incomplete</Badge>}
        </div>
        <h2>{advice.sentence}</h2>
        {advice.details.length > 0 && <p className="muted">{advice.details.join(" ")}</p>}
        {featured && !report.plan.sweep && (
          <Facts
            large
            facts={{
              Score: featured.score !== null && points(featured.score),
              Quality: featured.quality !== null && points(featured.quality),
              Speed: featured.tps && rate(featured.tps),
              "First token": featured.ttft_ms && milliseconds(featured.ttft_ms),
              "Typical reply": featured.wait_s && seconds(featured.wait_s),
              Memory: featured.memory_bytes && size(featured.memory_bytes),
            }}
          />
        )}
      </div>
      {awards.length > 0 && (
        <dl className="awards">
          {awards.map(({ title, name, Icon }) => (
            <div key={title}>
              <dt>
                <Icon /> {title}
              </dt>
              <dd>
                <EntrantName name={name} />
              </dd>
            </div>
          ))}
        </dl>
      )}
    </section>
  );
}
