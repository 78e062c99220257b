import { keepPreviousData } from "@tanstack/react-query";
import { GitCompareArrows, History as HistoryIcon, SearchX } from "lucide-react";
import { useState } from "react";
import { Link, useLocation } from "wouter";
import { api } from "@/api/client";
import { compareUrl, isActive, type Status } from "@/api/runs";
import type { RunSummary } from "@/api/schema";
import { heading } from "@/format";
import { Page } from "@/ui/Page";
import { Pager } from "@/ui/Pager";
import { SearchBox } from "@/ui/SearchBox";
import { Empty, Loaded } from "@/ui/States";
import { useAddress } from "@/useAddress";
import { ImportButton } from "./ImportButton";
import { RunRow } from "./RunRow";

const PAGE_SIZE = 20;
const ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;
const STATUSES: Status[] = [
  "done",
  "running",
  "queued",
  "incomplete",
  "interrupted",
  "cancelled",
  "failed",
];

export default function History() {
  const { get, page, filter } = useAddress();
  const [, navigate] = useLocation();
  const [ticked, setTicked] = useState<RunSummary[]>([]);
  const status = STATUSES.find((each) => each === get("status"));
  const runs = api.useQuery(
    "get",
    "/api/runs",
    {
      params: {
        query: {
          q: get("q"),
          zone: ZONE,
          status,
          limit: PAGE_SIZE,
          offset: (page - 1) * PAGE_SIZE,
        },
      },
    },
    {
      placeholderData: keepPreviousData,
      refetchInterval: ({ state }) =>
        !!state.data?.runs.some((run) => isActive(run.status)) && 3000,
    },
  );

  const [before, after] = ticked.toSorted(
    (a, b) => Date.parse(a.created_at) - Date.parse(b.created_at),
  );
  const tick = (run: RunSummary, on: boolean) =>
    setTicked(on ? [...ticked.slice(-1), run] : ticked.filter(({ id }) => id !== run.id));

  return (
    <Page
      title="History"
      lead="Every run, from this page and from the command line."
      actions={
        <>
          <button
            type="button"
            className={after ? "button primary" : "button"}
            disabled={!after}
            onClick={() => before && after && navigate(compareUrl(before.id, after.id))}
          >
            <GitCompareArrows /> {after ? "Compare the two" : "Tick two to compare"}
          </button>
          <ImportButton />
        </>
      }
    >
      <search className="row">
        <div className="grow">
          <SearchBox label="Search by model, suite, date, hardware or id" />
        </div>
        <select
          aria-label="Status"
          value={status ?? ""}
          onChange={(event) => filter({ status: event.target.value })}
        >
          <option value="">Any status</option>
          {STATUSES.map((each) => (
            <option key={each} value={each}>
              {heading(each)}
            </option>
          ))}
        </select>
      </search>
      <Loaded query={runs}>
        {(data) =>
          data.total ? (
            <>
              <ul className="card plain-list run-list" aria-label="Runs">
                {data.runs.map((run) => (
                  <RunRow
                    key={run.id}
                    run={run}
                    ticked={ticked.some(({ id }) => id === run.id)}
                    onTick={(on) => tick(run, on)}
                  />
                ))}
              </ul>
              <Pager total={data.total} size={PAGE_SIZE} />
            </>
          ) : get("q") || status ? (
            <Empty icon={SearchX} title="No run matches" />
          ) : (
            <Empty
              icon={HistoryIcon}
              title="No runs yet"
              action={
                <Link href="/" className="button primary">
                  Start a run
                </Link>
              }
            >
              Results are kept here, to reopen, compare and repeat.
            </Empty>
          )
        }
      </Loaded>
    </Page>
  );
}
