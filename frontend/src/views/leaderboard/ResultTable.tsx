import { TriangleAlert } from "lucide-react";
import { Link } from "wouter";
import { runUrl } from "@/api/runs";
import type { Result } from "@/api/schema";
import { VerdictBadge } from "@/entrants/badges";
import { headed, metricColumns, RANK } from "@/entrants/columns";
import { EntrantName } from "@/entrants/EntrantName";
import { day, joined } from "@/format";
import { shownIn, VERDICTS } from "@/metrics";
import { Badge } from "@/ui/Badge";
import { Stacked, Table } from "@/ui/Table";
import { facetUrl, resultKey } from "./links";

type Props = {
  results: readonly Result[];
  picked: readonly string[];
  onPick: (keys: string[]) => void;
};

export function ResultTable({ results, picked, onPick }: Props) {
  const pick = (key: string, on: boolean) =>
    onPick(on ? [...picked, key] : picked.filter((other) => other !== key));
  return (
    <Table
      label="Results"
      rows={results}
      rowKey={resultKey}
      columns={[
        {
          title: "Pick",
          kind: "action",
          cell: (result) => (
            <input
              type="checkbox"
              aria-label={`Pick ${result.name} of run ${result.run_id}`}
              checked={picked.includes(resultKey(result))}
              onChange={(event) => pick(resultKey(result), event.target.checked)}
            />
          ),
        },
        RANK,
        { title: "Model", kind: "wide", cell: (result) => <Model result={result} /> },
        ...metricColumns(shownIn("leaderboard"), results),
        {
          ...headed(results.some(({ board }) => board.suite) ? VERDICTS.graded : VERDICTS.ungraded),
          cell: ({ verdict }) => <VerdictBadge verdict={verdict} />,
        },
        {
          title: "Hardware",
          kind: "wide",
          cell: ({ hardware }) => (
            <Link className="quiet-link small" href={facetUrl("hardware", hardware)}>
              {hardware}
            </Link>
          ),
        },
        {
          title: "Run",
          cell: ({ run_id, created_at, imported }) => (
            <Stacked below={imported && "imported"}>
              <Link href={runUrl(run_id)} title={run_id}>
                {day(created_at)}
              </Link>
            </Stacked>
          ),
        },
      ]}
    />
  );
}

function Model({ result: { name, model, quantization, unranked, warnings } }: { result: Result }) {
  return (
    <Stacked below={joined(quantization, unranked)}>
      <div className="row">
        <Link className="quiet-link" href={facetUrl("models", model)}>
          <EntrantName name={name} />
        </Link>
        {warnings.length > 0 && (
          <Badge tone="warn" title={warnings.join("\n")}>
            <TriangleAlert /> {warnings.length}{" "}
            <span className="visually-hidden">{warnings.join(" ")}</span>
          </Badge>
        )}
      </div>
    </Stacked>
  );
}
