import type { EntrantReport } from "@/api/schema";
import { points, range, UNKNOWN } from "@/format";
import { type Column, Stacked } from "@/ui/Table";

export const RANK: Column<Pick<EntrantReport, "rank">> = {
  title: "#",
  cell: ({ rank }) => <span className="muted figure">{rank ?? UNKNOWN}</span>,
};

export const SCORE: Column<Pick<EntrantReport, "score" | "score_interval">> = {
  title: "Score",
  kind: "number",
  cell: ({ score, score_interval }) => (
    <Stacked below={range(score_interval)}>
      <strong>{points(score)}</strong>
    </Stacked>
  ),
};
