import type { EntrantReport, JudgeReport } from "@/api/schema";
import { CRITERIA } from "@/entrants/criteria";
import { EntrantName } from "@/entrants/EntrantName";
import { counted, heading, joined, points } from "@/format";
import { Badge } from "@/ui/Badge";
import { Card } from "@/ui/Card";
import { Facts } from "@/ui/Facts";
import { Notice } from "@/ui/Notice";
import { Prose } from "@/ui/Prose";
import { Table } from "@/ui/Table";
import { Audit } from "@/views/judge/Audit";
import { useImported } from "@/views/run/useImported";

export function JudgeCard({
  judge,
  entrants,
}: {
  judge: JudgeReport;
  entrants: readonly EntrantReport[];
}) {
  const { stars } = judge;
  const starrable = !useImported() && judge.judged > 0;
  const judged = entrants.filter(({ criteria }) => criteria);
  return (
    <Card
      title="The judge"
      hint={judge.title}
      actions={
        <Badge tone={judge.counted ? "good" : "warn"}>
          {judge.counted ? "Counts in Quality" : "Left out of Quality"}
        </Badge>
      }
    >
      {judge.reason && (
        <Notice tone="warn">
          <Prose text={judge.reason} />
        </Notice>
      )}
      {judge.audit && <Audit audit={judge.audit} />}
      <Facts
        facts={{
          Marked: joined(
            counted(judge.judged, "answer"),
            judge.ungraded > 0 && `${judge.ungraded} ungraded`,
          ),
          "Planted bad answers":
            judge.plants &&
            `It gave ${counted(judge.plants.answers, "answer")} a median of ${points(judge.plants.overall)}${judge.counted ? ", which counts as 0" : ""}.`,
          "Your stars": stars
            ? `Within one star on ${stars.within_one_star} of ${counted(stars.answers, "answer")}; the mean gap is ${points(stars.mean_gap)}.`
            : starrable && "Star some answers to see how far it agrees with you.",
          "May favour":
            judge.same_family.length > 0 && `${judge.same_family.join(", ")}, of its own family`,
        }}
      />
      {judged.length > 0 && (
        <details className="small">
          <summary>Mean marks</summary>
          <Table
            label="Mean marks"
            rows={judged}
            rowKey={({ name }) => name}
            columns={[
              { title: "Entrant", cell: ({ name }) => <EntrantName name={name} /> },
              ...CRITERIA.map((criterion) => ({
                title: heading(criterion),
                kind: "number" as const,
                cell: ({ criteria }: EntrantReport) => points(criteria?.[criterion]),
              })),
            ]}
          />
        </details>
      )}
    </Card>
  );
}
