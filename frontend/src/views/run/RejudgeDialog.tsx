import { useState } from "react";
import { api } from "@/api/client";
import { inRun } from "@/api/runs";
import type { JudgeInput, Report } from "@/api/schema";
import { Dialog } from "@/ui/Dialog";
import { Form } from "@/ui/Form";
import { Problem } from "@/ui/Notice";
import { Loaded, Loading } from "@/ui/States";
import { JudgeFields } from "@/views/judge/JudgeFields";
import { useWatch } from "./useWatch";

export function RejudgeDialog({ report, onClose }: { report: Report; onClose: () => void }) {
  const settings = api.useQuery("get", "/api/judge");
  const current = api.useQuery("get", "/api/runs/{id}/judge", inRun(report.id), { gcTime: 0 });
  const rejudge = api.useMutation("post", "/api/runs/{id}/judge", useWatch());
  const [edited, setEdited] = useState<JudgeInput>();

  return (
    <Dialog title="Judge again" onClose={onClose}>
      <Loaded query={settings}>
        {({ default_prompt }) => {
          const judge = edited ?? current.data;
          if (!judge) return current.error ? <Problem error={current.error} /> : <Loading />;
          return (
            <Form onSubmit={() => rejudge.mutate({ ...inRun(report.id), body: judge })}>
              <p className="muted">
                Another judge or prompt replaces the earlier marks once its own are complete and
                trusted; the same one marks only what is missing. No entrant is asked again.
              </p>
              <JudgeFields
                judge={judge}
                defaultPrompt={default_prompt}
                runEndpoint={report.plan.endpoint}
                onChange={setEdited}
              />
              <Problem error={rejudge.error} />
              <div className="dialog-actions">
                <button type="submit" className="button primary" disabled={rejudge.isPending}>
                  Judge
                </button>
              </div>
            </Form>
          );
        }}
      </Loaded>
    </Dialog>
  );
}
