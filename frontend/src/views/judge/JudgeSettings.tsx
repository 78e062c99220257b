import { useState } from "react";
import { api, refresh } from "@/api/client";
import type { JudgeInput } from "@/api/schema";
import { Card } from "@/ui/Card";
import { Form } from "@/ui/Form";
import { Problem } from "@/ui/Notice";
import { Page } from "@/ui/Page";
import { Loaded } from "@/ui/States";
import { JudgeCheckCard } from "./JudgeCheckCard";
import { JudgeFields } from "./JudgeFields";
import { Standings } from "./Standings";

export default function JudgeSettings() {
  const settings = api.useQuery("get", "/api/judge");
  const [edited, setEdited] = useState<JudgeInput>();
  const save = api.useMutation("put", "/api/judge", {
    async onSuccess() {
      await refresh("/api/judge");
      setEdited(undefined);
    },
  });

  return (
    <Page title="Judge" lead="The model that marks the answers that no check can grade.">
      <Loaded query={settings}>
        {({ judge: saved, default_prompt }) => (
          <div className="columns top">
            <Card title="Default judge" hint="New runs use it, here and on the command line.">
              <Form onSubmit={() => save.mutate({ body: edited ?? saved })}>
                <JudgeFields
                  promptOpen
                  judge={edited ?? saved}
                  defaultPrompt={default_prompt}
                  onChange={setEdited}
                />
                <Problem error={save.error} />
                <div className="row">
                  <button
                    type="submit"
                    className="button primary"
                    disabled={!edited || save.isPending}
                  >
                    Save
                  </button>
                  <span className="muted" role="status">
                    {save.isSuccess && !edited && "Saved."}
                  </span>
                </div>
              </Form>
            </Card>
            <JudgeCheckCard judge={edited ?? saved} />
          </div>
        )}
      </Loaded>
      {settings.data && <Standings standings={settings.data.standings} />}
    </Page>
  );
}
