import {
  CheckCheck,
  CircleStop,
  Ellipsis,
  GitCompareArrows,
  Play,
  Repeat,
  Scale,
  Share2,
} from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api, refresh } from "@/api/client";
import { compareUrl, inRun, isActive } from "@/api/runs";
import type { Report } from "@/api/schema";
import { Confirm } from "@/ui/Confirm";
import { Menu } from "@/ui/Menu";
import { Refusal } from "@/ui/Refusal";
import { ExportMenu } from "./ExportMenu";
import { RejudgeDialog } from "./RejudgeDialog";
import { ShareDialog } from "./ShareDialog";
import { useImported } from "./useImported";
import { useWatch } from "./useWatch";

export function RunActions({ report }: { report: Report }) {
  return isActive(report.status) ? (
    <CancelButton id={report.id} />
  ) : (
    <EndedActions report={report} />
  );
}

function CancelButton({ id }: { id: string }) {
  const [asking, setAsking] = useState(false);
  const cancel = api.useMutation("post", "/api/runs/{id}/cancel", {
    async onSuccess() {
      await refresh("/api/runs/{id}", "/api/system");
      setAsking(false);
    },
  });
  return (
    <>
      <button type="button" className="button" onClick={() => setAsking(true)}>
        <CircleStop /> Cancel
      </button>
      {asking && (
        <Confirm
          title="Cancel this run?"
          verb="Cancel the run"
          mutation={cancel}
          onConfirm={() => cancel.mutate(inRun(id))}
          onClose={() => setAsking(false)}
        >
          What has been measured is kept, and the run can be resumed later.
        </Confirm>
      )}
    </>
  );
}

function EndedActions({ report }: { report: Report }) {
  const { id, status, suite } = report;
  const [dialog, setDialog] = useState<"share" | "judge" | null>(null);
  const resume = api.useMutation("post", "/api/runs/{id}/resume", useWatch());
  const repeat = api.useMutation("post", "/api/runs/{id}/again", useWatch());
  const regrade = api.useMutation("post", "/api/runs/{id}/regrade", {
    onSuccess: () => refresh("/api/runs/{id}", "/api/runs/{id}/answers", "/api/runs/{id}/case"),
  });
  const own = useImported() === false;
  const close = () => setDialog(null);

  return (
    <>
      {own && status !== "done" && (
        <button
          type="button"
          className="button primary"
          disabled={resume.isPending}
          onClick={() => resume.mutate(inRun(id))}
        >
          <Play /> Resume
        </button>
      )}
      {own && (
        <button
          type="button"
          className="button"
          disabled={repeat.isPending}
          onClick={() => repeat.mutate(inRun(id))}
        >
          <Repeat /> Run again
        </button>
      )}
      <ExportMenu id={id} />
      <Menu label="More" trigger={<Ellipsis />} iconOnly>
        <button type="button" onClick={() => setDialog("share")}>
          <Share2 /> Share…
        </button>
        {own && suite && (
          <button type="button" onClick={() => setDialog("judge")}>
            <Scale /> Judge again…
          </button>
        )}
        {own && suite?.regradable && (
          <button type="button" onClick={() => regrade.mutate(inRun(id))}>
            <CheckCheck /> Check with today's graders
          </button>
        )}
        <Link href={compareUrl("", id)}>
          <GitCompareArrows /> Compare with another run
        </Link>
      </Menu>
      <Refusal title="The run was not resumed" mutation={resume} />
      <Refusal title="The run was not started" mutation={repeat} />
      <Refusal title="The answers were not checked" mutation={regrade} />
      {dialog === "share" && <ShareDialog id={id} onClose={close} />}
      {dialog === "judge" && <RejudgeDialog report={report} onClose={close} />}
    </>
  );
}
