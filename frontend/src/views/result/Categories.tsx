import type { EntrantReport } from "@/api/schema";
import { RangeBars } from "@/charts/RangeBars";
import { counted, heading, percent } from "@/format";
import { Card } from "@/ui/Card";

const SHOWN_AT_FIRST = 6;

export function Categories({ entrants }: { entrants: readonly EntrantReport[] }) {
  const scores = entrants.flatMap(({ name: entrant, categories }) =>
    categories.map((category) => ({ ...category, entrant })),
  );
  if (scores.every(({ score }) => score === null)) return null;

  const charts = [...Map.groupBy(scores, ({ name }) => name)].map(([category, results]) => (
    <div key={category} className="stack tight">
      <h3>
        {heading(category)}{" "}
        <span className="table-below">
          {counted(Math.max(...results.map(({ graded }) => graded)), "case")}
        </span>
      </h3>
      <RangeBars
        max={100}
        format={percent}
        bars={results.map(({ entrant, score }) => ({ name: entrant, value: score }))}
      />
    </div>
  ));
  return (
    <Card title="Categories" hint="The share of checked cases passed, with any partial credit.">
      <div className="categories">{charts.slice(0, SHOWN_AT_FIRST)}</div>
      {charts.length > SHOWN_AT_FIRST && (
        <details>
          <summary>{charts.length - SHOWN_AT_FIRST} more</summary>
          <div className="categories">{charts.slice(SHOWN_AT_FIRST)}</div>
        </details>
      )}
    </Card>
  );
}
