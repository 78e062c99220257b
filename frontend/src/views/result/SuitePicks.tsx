import type { SuitePick } from "@/api/schema";
import { counted } from "@/format";
import { Card } from "@/ui/Card";
import { QualityBars } from "./QualityBars";

export function SuitePicks({ suites }: { suites: readonly SuitePick[] }) {
  if (!suites.length) return null;
  return (
    <Card
      title="A pick for each suite"
      hint="As if each had been run alone. Bars show Quality; in the overall one, each suite weighs the same."
    >
      <div className="columns top">
        {suites.map(({ name, cases, recommendation: advice, entrants }) => (
          <div key={name} className="stack tight">
            <h3>
              {name} <span className="table-below">{counted(cases, "case")}</span>
            </h3>
            <p>
              {advice.sentence} {advice.closeness && advice.pick && advice.details[0]}
            </p>
            <QualityBars entrants={entrants} />
          </div>
        ))}
      </div>
    </Card>
  );
}
