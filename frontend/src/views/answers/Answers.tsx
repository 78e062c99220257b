import { keepPreviousData } from "@tanstack/react-query";
import { ListChecks, SearchX } from "lucide-react";
import { api } from "@/api/client";
import { inRun, isActive } from "@/api/runs";
import type { Grid, Report, Row } from "@/api/schema";
import { counted, heading } from "@/format";
import { Dialog } from "@/ui/Dialog";
import { Problem } from "@/ui/Notice";
import { Pager } from "@/ui/Pager";
import { SearchBox } from "@/ui/SearchBox";
import { Segments } from "@/ui/Segments";
import { Empty, Loaded } from "@/ui/States";
import { useAddress } from "@/useAddress";
import { CaseAnswers } from "./CaseAnswers";
import { GradeGrid } from "./GradeGrid";
import { Standings } from "./Standings";
import { useSearch, useSteadyFilter } from "./useMatches";
import "./Answers.css";

const FILTERS = {
  "": { title: "All", keeps: () => true },
  failures: { title: "Failures", keeps: (row: Row) => row.any_failed },
  entrants: { title: "Entrants disagree", keeps: (row: Row) => row.entrants_disagree },
  graders: { title: "Graders disagree", keeps: (row: Row) => row.graders_disagree },
};
const LAYOUTS = { text: "Full text", grades: "Grades" };
const PAGE_SIZES = { text: 10, grades: 50 };
const MOST_SIDE_BY_SIDE = 4;

export default function Answers({ report }: { report: Report }) {
  const grid = api.useQuery("get", "/api/runs/{id}/answers", inRun(report.id), {
    placeholderData: keepPreviousData,
    refetchInterval: isActive(report.status) && 10_000,
  });
  return (
    <Loaded query={grid}>
      {(data) =>
        data.rows.length ? (
          <Cases report={report} grid={data} />
        ) : (
          <Empty icon={ListChecks} title="No answers">
            This run answers no suite.
          </Empty>
        )
      }
    </Loaded>
  );
}

function Cases({ report, grid }: { report: Report; grid: Grid }) {
  const { get, page, change, filter } = useAddress();
  const [show, category, search, opened] = [get("show"), get("category"), get("q"), get("case")];
  const usual = grid.entrants.length > MOST_SIDE_BY_SIDE ? "grades" : "text";
  const layout = (["text", "grades"] as const).find((name) => name === get("layout")) ?? usual;

  const { holds, error } = useSearch(report.id, search);
  const asked = (row: Row) => (!category || row.category === category) && holds(row);
  const found = grid.rows.filter(asked);
  const { keeps } = FILTERS[show as keyof typeof FILTERS] ?? FILTERS[""];
  const rows = useSteadyFilter(grid.rows, show, keeps).filter(asked);
  const size = PAGE_SIZES[layout];
  const shown = rows.slice((page - 1) * size, page * size);
  const categories = [...new Set(grid.rows.map((row) => row.category))];

  return (
    <>
      <Standings entrants={report.entrants} />
      <search className="row">
        <Segments
          label="Show"
          value={show}
          onChange={(value) => filter({ show: value })}
          options={Object.fromEntries(
            Object.entries(FILTERS).map(([name, { title, keeps }]) => [
              name,
              `${title} (${found.filter(keeps).length})`,
            ]),
          )}
        />
        {categories.length > 1 && (
          <select
            aria-label="Category"
            value={category}
            onChange={(event) => filter({ category: event.target.value })}
          >
            <option value="">Every category</option>
            {categories.map((name) => (
              <option key={name} value={name}>
                {heading(name)}
              </option>
            ))}
          </select>
        )}
        <div className="grow">
          <SearchBox label="Search prompts" />
        </div>
        <Segments
          label="Layout"
          options={LAYOUTS}
          value={layout}
          onChange={(value) => filter({ layout: value })}
        />
      </search>
      <Problem error={error} />
      {!rows.length ? (
        <Empty icon={SearchX} title="No case matches">
          Clear a filter to see more of the {counted(grid.rows.length, "case")}.
        </Empty>
      ) : layout === "grades" ? (
        <GradeGrid
          entrants={grid.entrants}
          rows={shown}
          onOpen={(caseId, entrant) => change({ case: caseId, entrant: entrant ?? null })}
        />
      ) : (
        shown.map(({ case_id }) => (
          <section key={case_id} className="card" aria-label={`Case ${case_id}`}>
            <CaseAnswers report={report} caseId={case_id} />
          </section>
        ))
      )}
      <Pager total={rows.length} size={size} />
      {opened && (
        <Dialog
          wide
          title="Answers side by side"
          onClose={() => change({ case: null, entrant: null })}
        >
          <CaseAnswers report={report} caseId={opened} first={get("entrant")} />
        </Dialog>
      )}
    </>
  );
}
