import { lazy, memo, type ReactNode, Suspense, useDeferredValue } from "react";
import type { Report } from "@/api/schema";
import { Card } from "@/ui/Card";
import { Loading } from "@/ui/States";
import { AgainstReference } from "./AgainstReference";
import { Categories } from "./Categories";
import { Cautions } from "./Cautions";
import { Certainty } from "./Certainty";
import { ContextSweep } from "./ContextSweep";
import { Costs } from "./Costs";
import { Details } from "./Details";
import { JudgeCard } from "./JudgeCard";
import { Method } from "./Method";
import { Mistakes } from "./Mistakes";
import { Ranking } from "./Ranking";
import { Recommendation } from "./Recommendation";
import { Speeds } from "./Speeds";
import { SuitePicks } from "./SuitePicks";
import { SystemPrompts } from "./SystemPrompts";
import { TelemetryCard } from "./TelemetryCard";
import "./Result.css";

const QualitySpeedChart = lazy(() => import("@/charts/QualitySpeedChart"));
const CriteriaRadar = lazy(() => import("@/charts/CriteriaRadar"));

export function Result({ report }: { report: Report }) {
  // The decision is painted first, and follows a slider first; the evidence catches up.
  const deferred = useDeferredValue<Report | null>(report, null);
  return (
    <>
      <Recommendation report={report} />
      <AgainstReference entrants={report.entrants} />
      <SuitePicks suites={report.suites} />
      {report.plan.sweep ? (
        <ContextSweep entrants={report.entrants} />
      ) : (
        <Ranking report={report} />
      )}
      <Cautions report={report} />
      {deferred ? <Evidence report={deferred} /> : <Loading />}
    </>
  );
}

const Evidence = memo(function Evidence({ report }: { report: Report }) {
  const { entrants } = report;
  // The Quality of the others rests on too few cases to be drawn beside these.
  const ranked = entrants.filter(({ rank }) => rank);
  return (
    <>
      {ranked.filter(({ tps, quality }) => tps && quality !== null).length > 1 && (
        <div className="columns">
          <ChartCard
            title="Quality against speed"
            hint="Up and to the right is better. Whiskers are 95% intervals."
          >
            <QualitySpeedChart entrants={ranked} />
          </ChartCard>
          <Certainty entrants={ranked} leads={report.recommendation.leads} />
        </div>
      )}
      <Speeds entrants={entrants} />
      <Mistakes entrants={entrants} />
      <Categories entrants={entrants} />
      {report.judge && (
        <div className="columns">
          {entrants.some(({ criteria }) => criteria) && (
            <ChartCard
              title="The judge's five criteria"
              hint="Mean marks, from 1 at the centre to 5 at the rim."
            >
              <CriteriaRadar entrants={entrants} />
            </ChartCard>
          )}
          <JudgeCard judge={report.judge} entrants={entrants} />
        </div>
      )}
      <Costs entrants={entrants} />
      <TelemetryCard entrants={entrants} />
      <Details entrants={entrants} />
      <SystemPrompts report={report} />
      <Method report={report} />
    </>
  );
});

/** The chart library arrives after the figures, which are readable without it. */
function ChartCard({
  title,
  hint,
  children,
}: {
  title: string;
  hint: string;
  children: ReactNode;
}) {
  return (
    <Card title={title} hint={hint}>
      <div className="stack tight chart-room">
        <Suspense fallback={<Loading />}>{children}</Suspense>
      </div>
    </Card>
  );
}
