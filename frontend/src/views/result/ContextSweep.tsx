import { lazy, Suspense } from "react";
import type { EntrantReport } from "@/api/schema";
import { Legend } from "@/charts/parts";
import { metricColumns } from "@/entrants/columns";
import { EntrantName } from "@/entrants/EntrantName";
import { knownIn, STEP, shownIn } from "@/metrics";
import { Badge } from "@/ui/Badge";
import { Card } from "@/ui/Card";
import { Loading } from "@/ui/States";
import { Table } from "@/ui/Table";

const SweepChart = lazy(() => import("@/charts/SweepChart"));

export function ContextSweep({ entrants }: { entrants: readonly EntrantReport[] }) {
  const steps = entrants.flatMap(({ sweep }) => sweep?.steps ?? []);
  const measures = knownIn(steps, shownIn("plots", STEP));
  return (
    <>
      {measures.length > 0 && (
        <Card
          title="As the prompt grows"
          hint="Each step is one timed prompt that nearly fills the context. A dashed line marks the largest that is still fast and right."
        >
          <div className="categories">
            <Suspense fallback={<Loading />}>
              {measures.map((measure) => (
                <div key={measure.key}>
                  <h3>{measure.label}</h3>
                  <SweepChart entrants={entrants} metric={measure} />
                </div>
              ))}
            </Suspense>
          </div>
          <Legend names={entrants.map(({ name }) => name)} />
        </Card>
      )}
      {entrants.map(({ name, sweep, reason }) => (
        <Card key={name} title={<EntrantName name={name} />} hint={reason ?? sweep?.sentence}>
          {sweep && (
            <Table
              label={`Steps of ${name}`}
              rows={sweep.steps}
              rowKey={({ ctx }) => ctx}
              columns={[
                ...metricColumns([STEP.ctx, STEP.prompt_tokens, ...measures], sweep.steps),
                {
                  title: "Outcome",
                  kind: "wide",
                  cell: ({ ctx, problem }) =>
                    problem ?? (
                      <Badge tone="good">
                        {ctx === sweep.usable_ctx
                          ? "Largest that is fast and right"
                          : "Fast and right"}
                      </Badge>
                    ),
                },
              ]}
            />
          )}
        </Card>
      ))}
    </>
  );
}
