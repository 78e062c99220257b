import { TriangleAlert } from "lucide-react";
import type { EntrantReport, Report } from "@/api/schema";
import { StatusBadge, VerdictBadge } from "@/entrants/badges";
import { type Extras, headed, metricColumns, RANK } from "@/entrants/columns";
import { EntrantName } from "@/entrants/EntrantName";
import { counted, joined, share } from "@/format";
import { shownIn, VERDICTS } from "@/metrics";
import { Badge } from "@/ui/Badge";
import { Card } from "@/ui/Card";
import { Prose } from "@/ui/Prose";
import { Stacked, Table } from "@/ui/Table";
import { ScoreBar } from "./ScoreBar";
import { WeightSliders } from "./WeightSliders";

const HINTS: Record<Report["ranked_by"], string> = {
  score:
    "Under Score and Quality is the 95% interval; under TPS and TTFT, the range of the probes.",
  quality: "Ranked by Quality: with no speed measured there is no Score.",
  tps: "Ranked by TPS: with no Quality there is no Score.",
};

const EXTRAS: Extras<EntrantReport> = {
  quality: {
    below: ({ quality, rank, serving }) => quality !== null && !rank && !!serving && "partial",
  },
  tps: { before: ({ estimated }) => estimated && "≈ " },
  memory_bytes: { below: ({ gpu_share }) => !!gpu_share && `${share(gpu_share)} on GPU` },
};

export function Ranking({ report }: { report: Report }) {
  const scored = report.ranked_by === "score";
  const figures = metricColumns(shownIn("leaderboard"), report.entrants, EXTRAS);
  const hasParts = report.entrants.some(({ parts }) => parts);

  return (
    <Card title="Leaderboard" hint={HINTS[report.ranked_by]}>
      <Table
        label="Leaderboard"
        rows={report.entrants}
        rowKey={(entrant) => entrant.name}
        columns={[
          RANK,
          { title: "Entrant", kind: "wide", cell: (entrant) => <Name entrant={entrant} /> },
          ...figures.slice(0, 1),
          hasParts && {
            title: "Its three parts",
            hint: "Points from TPS, TTFT and Quality, once weighted",
            cell: ({ parts }) => parts && <ScoreBar parts={parts} />,
          },
          ...figures.slice(1),
          {
            ...headed(report.plan.speed_only ? VERDICTS.ungraded : VERDICTS.graded),
            cell: ({ verdict, broken_limit }) => (
              <VerdictBadge verdict={verdict} broken={broken_limit} />
            ),
          },
        ]}
      />
      {scored && <WeightSliders planned={report.plan.weights} />}
    </Card>
  );
}

function Name({ entrant }: { entrant: EntrantReport }) {
  const { name, status, think, warnings, reason, disqualified } = entrant;
  const why = status === "running" || status === "waiting" ? "" : joined(reason, disqualified);
  return (
    <Stacked below={why && <Prose text={why} />}>
      <div className="row">
        <EntrantName name={name} />
        {status !== "done" && <StatusBadge status={status} />}
        {think && (
          <Badge tone="accent" title="It thinks before it answers">
            THINK
          </Badge>
        )}
        {warnings.length > 0 && (
          <a
            href="#warnings"
            className="row"
            aria-label={`${counted(warnings.length, "warning")} for ${name}`}
          >
            <Badge tone="warn" title={warnings.map(({ message }) => message).join("\n")}>
              <TriangleAlert /> {warnings.length}
            </Badge>
          </a>
        )}
      </div>
    </Stacked>
  );
}
