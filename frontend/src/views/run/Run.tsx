import { keepPreviousData } from "@tanstack/react-query";
import { lazy, Suspense } from "react";
import { Redirect } from "wouter";
import { api } from "@/api/client";
import { inRun, isActive } from "@/api/runs";
import type { Report } from "@/api/schema";
import { StatusBadge } from "@/entrants/badges";
import { Entrants } from "@/entrants/EntrantName";
import { counted, joined, moment, seconds } from "@/format";
import { Badge } from "@/ui/Badge";
import { Notice } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { Prose } from "@/ui/Prose";
import { Loaded, Loading } from "@/ui/States";
import { Tabs } from "@/ui/Tabs";
import { Live } from "@/views/live/Live";
import { Result } from "@/views/result/Result";
import { RunActions } from "./RunActions";
import { Imported, useImported } from "./useImported";
import { useChosenWeights } from "./weights";

const Answers = lazy(() => import("@/views/answers/Answers"));

export function Run({ id, tab }: { id: string; tab?: string }) {
  const query = api.useQuery(
    "get",
    "/api/runs/{id}",
    { params: { path: { id }, query: useChosenWeights() } },
    {
      placeholderData: keepPreviousData,
      // The live view has its own stream.
      refetchInterval: ({ state }) =>
        tab !== "live" && !!state.data && isActive(state.data.status) && 5000,
    },
  );
  const summary = api.useQuery("get", "/api/runs/{id}/summary", inRun(id)).data;
  const loaded = (
    <Imported value={summary?.imported}>
      <Loaded query={query}>{(report) => <RunPage report={report} tab={tab} />}</Loaded>
    </Imported>
  );
  return query.data ? loaded : <Page title={`Run ${id}`}>{loaded}</Page>;
}

function RunPage({ report, tab }: { report: Report; tab?: string }) {
  const { id, status, suite, plan } = report;
  const names = report.entrants.toSorted((a, b) => a.index - b.index).map(({ name }) => name);
  const weights = useChosenWeights();
  const search = weights
    ? `?tps=${weights.tps}&ttft=${weights.ttft}&quality=${weights.quality}`
    : "";
  const work = suite
    ? `${suite.name}, ${counted(suite.cases, "case")}`
    : plan.sweep
      ? "Context sweep"
      : "Speed only";
  const imported = useImported();
  const versus = names.join(" vs ");

  return (
    <Entrants names={names}>
      <Page
        title={versus.length > 60 && names.length > 1 ? counted(names.length, "entrant") : versus}
        badges={
          <>
            <StatusBadge status={status} />
            {imported && <Badge>Imported</Badge>}
          </>
        }
        lead={joined(
          work,
          moment(report.created),
          !isActive(status) && !!report.duration_s && `took ${seconds(report.duration_s)}`,
          id,
        )}
        actions={<RunActions report={report} />}
      >
        <Tabs
          label="Run"
          tabs={{
            ...(isActive(status) && { [`/runs/${id}/live`]: "Live" }),
            [`/runs/${id}${search}`]: "Result",
            ...(suite && { [`/runs/${id}/answers${search}`]: "Answers" }),
          }}
        />
        {imported && (
          <Notice>
            An imported run can be read, compared, exported and shared. It cannot be resumed, run
            again, judged or starred here.
          </Notice>
        )}
        {report.reason && (
          <Notice tone={status === "failed" ? "bad" : "warn"}>
            <Prose text={report.reason} />
          </Notice>
        )}
        <Suspense fallback={<Loading />}>
          {tab === undefined ? (
            <Result report={report} />
          ) : tab === "answers" ? (
            <Answers report={report} />
          ) : tab === "live" ? (
            <Live report={report} />
          ) : (
            <Redirect to={`/runs/${id}`} replace />
          )}
        </Suspense>
      </Page>
    </Entrants>
  );
}
