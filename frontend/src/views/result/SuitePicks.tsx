import type { SuitePick } from "@/api/schema";
import { RangeBars } from "@/charts/RangeBars";
import { counted, points } from "@/format";
import { Card } from "@/ui/Card";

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
            <RangeBars
              max={100}
              format={points}
              bars={entrants.map(({ name, quality, quality_interval }) => ({
                name,
                value: quality,
                range: quality_interval,
              }))}
            />
          </div>
        ))}
      </div>
    </Card>
  );
}
