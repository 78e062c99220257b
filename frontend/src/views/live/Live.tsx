import { useEffect } from "react";
import { Link, Redirect } from "wouter";
import { refresh } from "@/api/client";
import { isActive, runUrl } from "@/api/runs";
import type { LiveRun, Progress, Report } from "@/api/schema";
import { useSystem } from "@/api/system";
import { counted, joined, size } from "@/format";
import { Bar } from "@/ui/Bar";
import { Notice } from "@/ui/Notice";
import { Loading } from "@/ui/States";
import { Gauges } from "./Gauges";
import { LaneCard } from "./LaneCard";
import { useLive } from "./useLive";
import "./Live.css";

export function Live({ report }: { report: Report }) {
  const { snapshot, state } = useLive(report.id);
  const run = snapshot.data;
  const status = run?.status;
  useEffect(() => {
    if (status && status !== report.status)
      refresh("/api/runs/{id}", "/api/runs/{id}/answers", "/api/system");
  }, [status, report.status]);

  // The report must have caught up, or the result would first show as unfinished.
  if (status && !isActive(status) && !isActive(report.status))
    return <Redirect to={runUrl(report.id)} replace />;

  const progress = state?.progress;
  const lanes =
    progress?.lanes ??
    run?.entrants.map((entrant) => ({
      entrant,
      stage: "waiting" as const,
      done: 0,
      total: null,
      tps: null,
      detail: null,
    }));
  return (
    <>
      {snapshot.error && (
        <Notice tone="warn" role="status">
          {snapshot.error.detail} Trying again…
        </Notice>
      )}
      {snapshot.isPending && <Loading />}
      {run?.status === "queued" && <Queued id={report.id} run={run} />}
      {run?.status === "running" && <Outlook progress={progress} />}
      {state && <Gauges readings={state.readings} />}
      <div className="columns lanes">
        {lanes?.map((lane) => (
          <LaneCard
            key={lane.entrant ?? ""}
            lane={lane}
            reply={lane.entrant ? state?.replies.get(lane.entrant) : undefined}
          />
        ))}
      </div>
    </>
  );
}

function Queued({ id, run }: { id: string; run: LiveRun }) {
  const ahead = useSystem().data?.queue.find(
    (other) => other.status === "running" && other.id !== id,
  );
  return (
    <Notice
      tone="accent"
      role="status"
      action={
        ahead && (
          <Link className="button" href={runUrl(ahead.id, ahead.status)}>
            Watch the current run
          </Link>
        )
      }
    >
      <strong>
        Queued{run.queue_position ? ` behind ${counted(run.queue_position, "run")}` : ""}.
      </strong>{" "}
      One run at a time has the machine, so that timings are fair.
    </Notice>
  );
}

function Outlook({ progress }: { progress?: Progress | null }) {
  const [download, left] = [progress?.download, progress?.seconds_left];
  return (
    <div className="card outlook">
      <div className="row spread">
        <strong>
          {left == null
            ? "Working out the time left…"
            : left
              ? `About ${roughly(left)} left`
              : "Finishing…"}
        </strong>
        <span className="muted small">The run goes on if you close this page.</span>
      </div>
      {download && (
        <div className="stack tight">
          <span className="small figure">
            {joined(
              `Downloading ${download.name}`,
              download.status,
              !!download.total_bytes &&
                `${size(download.completed_bytes ?? 0)} of ${size(download.total_bytes)}`,
            )}
          </span>
          <Bar
            label={`Download of ${download.name}`}
            share={
              download.total_bytes ? (download.completed_bytes ?? 0) / download.total_bytes : 0
            }
          />
        </div>
      )}
    </div>
  );
}

function roughly(seconds: number): string {
  if (seconds < 90) return `${Math.round(seconds)} s`;
  return seconds < 5400 ? `${Math.round(seconds / 60)} min` : `${(seconds / 3600).toFixed(1)} h`;
}
