import { keepPreviousData } from "@tanstack/react-query";
import { Columns3 } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { api } from "@/api/client";
import type { Board, BoardEntry } from "@/api/schema";
import { Entrants } from "@/entrants/EntrantName";
import { counted } from "@/format";
import { ENTRANT } from "@/metrics";
import { Card } from "@/ui/Card";
import { Pager } from "@/ui/Pager";
import { Segments } from "@/ui/Segments";
import { Loaded } from "@/ui/States";
import { useAddress } from "@/useAddress";
import { describeBoard, sideBySideUrl } from "./links";
import { NoResults } from "./NoResults";
import { ResultTable } from "./ResultTable";

const PAGE_SIZE = 50;
const SORTS = {
  score: ENTRANT.score.label,
  quality: ENTRANT.quality.label,
  tps: ENTRANT.tps.label,
};

type Props = { title: string; selection: { model?: string; hardware?: string; own?: boolean } };

export function Rankings({ title, selection }: Props) {
  const { get } = useAddress();
  const boards = api.useQuery("get", "/api/leaderboard", { params: { query: selection } });
  return (
    <Loaded query={boards}>
      {(entries) => {
        const chosen = entries.find(({ board }) => board.key === get("board")) ?? entries[0];
        return chosen ? (
          <Ranked title={title} selection={selection} entries={entries} board={chosen.board} />
        ) : (
          <NoResults />
        );
      }}
    </Loaded>
  );
}

function Ranked({
  title,
  selection,
  entries,
  board,
}: Props & { entries: BoardEntry[]; board: Board }) {
  const { get, page, filter } = useAddress();
  const [, navigate] = useLocation();
  const [picked, setPicked] = useState<string[]>([]);
  const boards = entries.map((entry) => entry.board);
  const graded = board.suite !== null;
  const sort = graded
    ? ((["quality", "tps"] as const).find((each) => each === get("sort")) ?? "score")
    : "tps";
  const results = api.useQuery(
    "get",
    "/api/leaderboard/results",
    {
      params: {
        query: {
          ...selection,
          board: board.key,
          sort,
          limit: PAGE_SIZE,
          offset: (page - 1) * PAGE_SIZE,
        },
      },
    },
    { placeholderData: keepPreviousData },
  );

  return (
    <>
      <Card
        title={title}
        hint="Results are ranked together only if they had the same cases, token caps and judge. Scores use the default weights, without stars."
      >
        <div className="row">
          <select
            aria-label="Comparable results"
            value={board.key}
            onChange={(event) => filter({ board: event.target.value })}
          >
            {entries.map((entry) => (
              <option key={entry.board.key} value={entry.board.key}>
                {describeBoard(entry.board, boards)} ({counted(entry.results, "result")})
              </option>
            ))}
          </select>
          <div className="grow">
            {graded && (
              <Segments
                label="Rank by"
                options={SORTS}
                value={sort}
                onChange={(by) => filter({ sort: by })}
              />
            )}
          </div>
          <button
            type="button"
            className={picked.length > 1 ? "button primary" : "button"}
            disabled={picked.length < 2}
            onClick={() => navigate(sideBySideUrl(picked))}
          >
            <Columns3 />{" "}
            {picked.length > 1 ? `See ${picked.length} side by side` : "Tick some to compare"}
          </button>
        </div>
        <Loaded query={results}>
          {(data) => (
            <Entrants names={data.results.map(({ name }) => name)}>
              <ResultTable results={data.results} picked={picked} onPick={setPicked} />
            </Entrants>
          )}
        </Loaded>
      </Card>
      {results.data && <Pager total={results.data.total} size={PAGE_SIZE} />}
    </>
  );
}
