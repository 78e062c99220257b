import { useQueries } from "@tanstack/react-query";
import { Columns3 } from "lucide-react";
import type { ReactNode } from "react";
import { Link, useSearchParams } from "wouter";
import { api } from "@/api/client";
import { runUrl } from "@/api/runs";
import type { Result } from "@/api/schema";
import { VerdictBadge } from "@/entrants/badges";
import { EntrantName, Entrants, useLooks } from "@/entrants/EntrantName";
import { moment, type Range, range, UNKNOWN } from "@/format";
import { bare, knownIn, type Metric, read, shownIn, VERDICTS, withUnit } from "@/metrics";
import { Bar } from "@/ui/Bar";
import { Notice, Problem } from "@/ui/Notice";
import { Scroller } from "@/ui/Scroller";
import { Empty, Loading } from "@/ui/States";
import { describeBoard, resultKey } from "./links";
import "./SideBySide.css";

export function SideBySide() {
  const [params] = useSearchParams();
  const keys = [...new Set(params.getAll("pick"))];
  const runs = [...new Set(keys.map((key) => key.split("/")[0]))];
  const queries = useQueries({
    queries: runs.map((run) =>
      api.queryOptions("get", "/api/leaderboard/results", { params: { query: { run } } }),
    ),
  });
  const found = queries.flatMap(({ data }) => data?.results ?? []);
  const results = keys.flatMap((key) => found.find((result) => resultKey(result) === key) ?? []);

  const error = queries.find((query) => query.error)?.error;
  if (error) return <Problem error={error} />;
  if (queries.some((query) => query.isPending)) return <Loading />;
  if (!results.length) {
    return (
      <Empty
        icon={Columns3}
        title="Nothing is picked"
        action={
          <Link href="/leaderboard" className="button primary">
            Go to the rankings
          </Link>
        }
      >
        Tick two or more results there, to see them next to each other.
      </Empty>
    );
  }
  return (
    <>
      {new Set(results.map(({ board }) => board.key)).size > 1 && (
        <Notice tone="warn">
          These had different cases, token caps or judges, so their Quality and Score do not
          compare.
        </Notice>
      )}
      <Entrants names={results.map(({ name }) => name)}>
        <Columns results={results} />
      </Entrants>
    </>
  );
}

function Columns({ results }: { results: readonly Result[] }) {
  const looks = useLooks();

  const measure = (metric: Metric) => (result: Result) => {
    const inPoints = metric.format === "points";
    const value = read(result, metric.key);
    const end = inPoints ? 100 : Math.max(...results.map((each) => read(each, metric.key) ?? 0));
    return (
      <>
        <strong className="figure">{(inPoints ? bare : withUnit)(metric)(value)}</strong>{" "}
        <span className="table-below">{range(read<Range>(result, metric.bounds))}</span>
        <Bar share={(value ?? 0) / (end || 1)} color={looks(result.name).color} />
      </>
    );
  };
  const metrics = knownIn(results, shownIn("leaderboard"));
  const rows: Record<string, (result: Result) => ReactNode> = {
    Hardware: ({ hardware }) => hardware,
    ...Object.fromEntries(metrics.map((metric) => [metric.label, measure(metric)])),
    [VERDICTS.graded.label]: ({ verdict, unranked }) =>
      unranked ?? <VerdictBadge verdict={verdict} />,
    Quantization: ({ quantization }) => quantization ?? UNKNOWN,
    Asked: ({ board }) =>
      describeBoard(
        board,
        results.map((result) => result.board),
      ),
    Warnings: ({ warnings }) => warnings.join(" ") || "None",
    Run: ({ run_id, created_at }) => <Link href={runUrl(run_id)}>{moment(created_at)}</Link>,
  };

  return (
    <Scroller label="Results side by side" className="card side-by-side">
      <table className="table">
        <thead>
          <tr>
            <th scope="row">Model</th>
            {results.map((result) => (
              <th key={resultKey(result)} scope="col">
                <EntrantName name={result.name} />
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {Object.entries(rows).map(([title, cell]) => (
            <tr key={title}>
              <th scope="row">{title}</th>
              {results.map((result) => (
                <td key={resultKey(result)} className="wide">
                  {cell(result)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}
