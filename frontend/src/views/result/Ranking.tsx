import { TriangleAlert } from "lucide-react";
import type { EntrantReport, Report } from "@/api/schema";
import { StatusBadge, VerdictBadge } from "@/entrants/badges";
import { RANK, SCORE } from "@/entrants/columns";
import { EntrantName } from "@/entrants/EntrantName";
import {
  counted,
  joined,
  milliseconds,
  number,
  points,
  range,
  seconds,
  share,
  size,
} from "@/format";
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

export function Ranking({ report }: { report: Report }) {
  const scored = report.ranked_by === "score";
  const graded = report.entrants.some(({ quality }) => quality !== null);

  return (
    <Card title="Leaderboard" hint={HINTS[report.ranked_by]}>
      <Table
        label="Leaderboard"
        rows={report.entrants}
        rowKey={(entrant) => entrant.name}
        columns={[
          RANK,
          { title: "Entrant", kind: "wide", cell: (entrant) => <Name entrant={entrant} /> },
          scored && SCORE,
          scored && {
            title: "Its three parts",
            hint: "Points from TPS, TTFT and Quality, once weighted",
            cell: ({ parts }) => parts && <ScoreBar parts={parts} />,
          },
          graded && {
            title: "Quality",
            kind: "number",
            hint: "Checks and the judge's marks, from 0 to 100",
            cell: ({ quality, quality_interval, rank }) => (
              <Stacked below={quality !== null && !rank ? "partial" : range(quality_interval)}>
                {points(quality)}
              </Stacked>
            ),
          },
          report.suite !== null && {
            title: "Wait",
            kind: "number",
            hint: "The median time for a whole reply, for one user",
            cell: ({ wait_s }) => seconds(wait_s),
          },
          {
            title: "TPS",
            kind: "number",
            hint: "Tokens per second, the median of the probes",
            cell: ({ tps, tps_spread, estimated }) => (
              <Stacked below={range(tps_spread, number)}>
                {estimated && "≈ "}
                {number(tps)}
              </Stacked>
            ),
          },
          {
            title: "TTFT",
            kind: "number",
            hint: "Time to the first token, the median of the probes",
            cell: ({ ttft_ms, ttft_spread }) => (
              <Stacked below={range(ttft_spread, milliseconds)?.replace(/ (m?s)(–.* \1)$/, "$2")}>
                {milliseconds(ttft_ms)}
              </Stacked>
            ),
          },
          {
            title: "Memory",
            kind: "number",
            cell: ({ memory_bytes, gpu_share }) => (
              <Stacked below={gpu_share ? `${share(gpu_share)} on GPU` : null}>
                {size(memory_bytes)}
              </Stacked>
            ),
          },
          {
            title: report.plan.speed_only ? "Hardware fit" : "Verdict",
            hint: report.plan.speed_only
              ? "Speed and memory on this machine; answers were not tested"
              : "From Global: 30% hardware fit and 70% Quality",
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
