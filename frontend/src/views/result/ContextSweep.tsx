import { lazy, Suspense } from "react";
import type { ContextStep, EntrantReport } from "@/api/schema";
import { Legend } from "@/charts/parts";
import type { SweepMeasure } from "@/charts/SweepChart";
import { EntrantName } from "@/entrants/EntrantName";
import { milliseconds, rate, share, size, whole } from "@/format";
import { Badge } from "@/ui/Badge";
import { Card } from "@/ui/Card";
import { Loading } from "@/ui/States";
import { Table } from "@/ui/Table";

const SweepChart = lazy(() => import("@/charts/SweepChart"));

const MEASURES: SweepMeasure[] = [
  { title: "Prefill", field: "prefill_tps", format: rate },
  { title: "TPS", field: "tps", format: rate },
  { title: "TTFT", field: "ttft_ms", format: milliseconds },
  { title: "Memory", field: "memory_bytes", format: size },
  { title: "On the GPU", field: "gpu_share", format: share, max: 1 },
  { title: "Facts recalled", field: "recall", format: share, max: 1 },
];

export function ContextSweep({ entrants }: { entrants: readonly EntrantReport[] }) {
  const steps = entrants.flatMap(({ sweep }) => sweep?.steps ?? []);
  const measures = MEASURES.filter(({ field }) => steps.some((step) => step[field] !== null));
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
                <div key={measure.field}>
                  <h3>{measure.title}</h3>
                  <SweepChart entrants={entrants} measure={measure} />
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
                { title: "num_ctx", cell: ({ ctx }) => <strong>{whole(ctx)}</strong> },
                {
                  title: "Prompt tokens",
                  kind: "number",
                  cell: ({ prompt_tokens }) => whole(prompt_tokens),
                },
                ...measures.map(({ title, field, format }) => ({
                  title,
                  kind: "number" as const,
                  cell: (step: ContextStep) => format(step[field]),
                })),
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
